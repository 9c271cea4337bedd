//! Axes and shapes in SVG. The style sheet gives them their colours.

use std::ops::Range;

use super::escape;

pub const WIDTH: f64 = 920.0;

/// Maps values to pixels.
pub struct Axis {
    values: Range<f64>,
    pixels: Range<f64>,
    is_logarithmic: bool,
}

impl Axis {
    /// From zero to `greatest`.
    pub fn linear(greatest: f64, pixels: Range<f64>) -> Self {
        Self { values: 0.0..greatest.max(1.0), pixels, is_logarithmic: false }
    }

    /// Covers all `values`, which must be positive, with a little room at both ends.
    pub fn logarithmic(values: impl IntoIterator<Item = f64>, pixels: Range<f64>) -> Self {
        let (low, high) = values
            .into_iter()
            .fold((f64::INFINITY, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
        let room = (high / low).powf(0.05).max(1.02);
        Self { values: low / room..high * room, pixels, is_logarithmic: true }
    }

    pub fn place(&self, value: f64) -> f64 {
        let warp = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let share =
            (warp(value) - warp(self.values.start)) / (warp(self.values.end) - warp(self.values.start));
        self.pixels.start + share.clamp(0.0, 1.0) * (self.pixels.end - self.pixels.start)
    }

    /// A handful of round values.
    pub fn ticks(&self) -> Vec<f64> {
        let Range { start, end } = self.values;
        let decades = (end / start).log10();
        let ticks: Vec<f64> = if self.is_logarithmic && decades > 0.8 {
            let factors: &[f64] = if decades > 3.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
            (start.log10().floor() as i32..=end.log10().ceil() as i32)
                .flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)))
                .collect()
        } else {
            let rough = (end - start) / 7.0;
            let unit = 10f64.powf(rough.log10().floor());
            let step =
                unit * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit >= rough).unwrap_or(10.0);
            (0..=8).map(|count| ((start / step).ceil() + f64::from(count)) * step).collect()
        };
        ticks.into_iter().filter(|tick| (start..=end).contains(tick)).collect()
    }
}

pub type Point = (f64, f64);

/// How a series is told from the others: by colour, and by shape for those who cannot see that.
#[derive(Clone, Copy)]
pub struct Style(pub usize);

impl Style {
    fn class(self) -> String {
        format!("c{}", self.0 % 6)
    }

    fn marker(self) -> char {
        ['●', '■', '▲', '◆', '▼', '○', '□'][self.0 % 7]
    }
}

pub struct Svg {
    height: f64,
    shapes: String,
    legend: String,
}

impl Svg {
    pub fn new(height: f64) -> Self {
        Self { height, shapes: String::new(), legend: String::new() }
    }

    /// `anchor` is `start`, `middle` or `end`.
    pub fn text(&mut self, (x, y): Point, anchor: &str, class: &str, text: &str) {
        self.shapes += &format!(
            r#"<text x="{x:.1}" y="{y:.1}" dy=".35em" text-anchor="{anchor}" class="{class}">{}</text>"#,
            escape(text)
        );
    }

    pub fn line(&mut self, class: &str, points: &[Point]) {
        let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        self.shapes += &format!(r#"<polyline points="{}" class="{class}"/>"#, points.join(" "));
    }

    pub fn curve(&mut self, style: Style, points: &[Point]) {
        self.line(&format!("curve {}", style.class()), points);
    }

    pub fn bar(&mut self, style: Style, across: Range<f64>, down: Range<f64>) {
        self.frame(&format!("bar {}", style.class()), across, down);
    }

    pub fn frame(&mut self, class: &str, across: Range<f64>, down: Range<f64>) {
        self.shapes += &format!(
            r#"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" class="{class}"/>"#,
            across.start,
            down.start,
            across.end - across.start,
            down.end - down.start,
        );
    }

    pub fn marker(&mut self, style: Style, at: Point, tooltip: &str) {
        self.shapes += &format!("<g><title>{}</title>", escape(tooltip));
        self.text(at, "middle", &format!("marker {}", style.class()), &style.marker().to_string());
        self.shapes += "</g>";
    }

    pub fn name_series(&mut self, style: Style, name: &str) {
        self.legend +=
            &format!(r#"<span><b class="{}">{}</b> {}</span>"#, style.class(), style.marker(), escape(name));
    }

    /// Upright grid lines that span `down`, labelled below.
    pub fn bottom_axis(&mut self, axis: &Axis, ticks: &[f64], down: Range<f64>, label: fn(f64) -> String) {
        for &tick in ticks {
            let x = axis.place(tick);
            self.line("grid", &[(x, down.start), (x, down.end)]);
            self.text((x, down.end + 12.0), "middle", "tick", &label(tick));
        }
    }

    /// Level grid lines that span `across`, labelled on the left.
    pub fn left_axis(&mut self, axis: &Axis, across: Range<f64>, label: fn(f64) -> String) {
        for tick in axis.ticks() {
            let y = axis.place(tick);
            self.line("grid", &[(across.start, y), (across.end, y)]);
            self.text((across.start - 8.0, y), "end", "tick", &label(tick));
        }
    }

    pub fn figure(self, title: &str, explanation: &str) -> String {
        let (Self { height, shapes, legend }, title) = (self, escape(title));
        format!(
            "<figure><figcaption>{title}<span>{}</span></figcaption>\n\
             <svg viewBox=\"0 0 {WIDTH} {height}\" role=\"img\" aria-label=\"{title}\">{shapes}</svg>\n\
             <div class=\"legend\">{legend}</div></figure>\n",
            escape(explanation)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_on_any_span() {
        let ticks = |low, high| Axis::logarithmic([low, high], 0.0..1.0).ticks();
        assert_eq!(Axis::linear(950.0, 0.0..1.0).ticks(), [0.0, 200.0, 400.0, 600.0, 800.0]);
        assert_eq!(ticks(10.0, 100.0), [10.0, 20.0, 50.0, 100.0]);
        assert_eq!(ticks(1000.0, 1000.0), [990.0, 1000.0, 1010.0, 1020.0]);
    }
}
