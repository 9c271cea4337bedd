//! Time and throughput against size, and the roofline. All axes are logarithmic.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::canvas::{self, Canvas};
use ratatui::widgets::{Paragraph, Wrap};

use super::{frame_pane, placeholder, span};
use crate::engine::{Outcome, VariantResult};
use crate::output::phrases;
use crate::text::human;
use crate::tui::action::Pane;
use crate::tui::state::State;

type Point = (f64, f64);

struct Chart {
    title: String,
    /// The points of each series, in the order of the legend.
    series: Vec<Vec<Point>>,
    roof: Vec<Point>,
    labels: [fn(f64) -> String; 2],
}

/// Each series is drawn with a letter too, so that colour is not all that tells them apart.
fn letter(series: usize) -> String {
    char::from(b'A' + (series % 26) as u8).to_string()
}

fn series(
    outcome: &Outcome,
    names: &[String],
    point: impl Fn(&VariantResult) -> Option<Point>,
) -> Vec<Vec<Point>> {
    let is_positive = |point: &Point| point.0 > 0.0 && point.1 > 0.0 && (point.0 * point.1).is_finite();
    let points = |name: &String| {
        outcome
            .variants
            .iter()
            .filter(|variant| phrases::series_name(variant) == *name)
            .filter_map(|variant| point(variant))
            .filter(is_positive)
            .collect()
    };
    names.iter().map(points).collect()
}

fn charts(outcome: &Outcome, names: &[String]) -> Vec<Chart> {
    let size = |variant: &VariantResult| Some(variant.size.first()?.1.number()?.float());
    let any = |has: fn(&VariantResult) -> Option<f64>| {
        outcome.variants.iter().any(|variant| has(variant).is_some())
    };
    let scaled =
        outcome.variants.iter().find_map(|variant| variant.size.first()).map_or("", |(name, _)| name);
    let against_size =
        |title: &str, value: &dyn Fn(&VariantResult) -> Option<f64>, label: fn(f64) -> String| Chart {
            title: format!("{title} against {scaled}"),
            series: series(outcome, names, |variant| size(variant).zip(value(variant))),
            roof: Vec::new(),
            labels: [|size| human::count(size.round() as usize), label],
        };
    let throughput = match () {
        () if any(VariantResult::gigabytes_per_second) => {
            against_size("GB/s", &VariantResult::gigabytes_per_second, human::figure)
        }
        () if any(VariantResult::gigaflops) => {
            against_size("GFLOP/s", &VariantResult::gigaflops, human::figure)
        }
        () => against_size(
            &format!("{scaled} per µs"),
            &|variant| Some(size(variant)? / variant.timing.median()? * 1e3),
            human::figure,
        ),
    };
    let mut charts =
        vec![against_size("time", &|variant| variant.timing.median(), human::duration), throughput];
    if let Some(peak) = outcome.variants.iter().find_map(|variant| variant.peak) {
        let series = series(outcome, names, |variant| {
            Some((variant.gigaflops()? / variant.gigabytes_per_second()?, variant.gigaflops()?))
        });
        let ridge = peak.gigaflops / peak.gigabytes_per_second;
        let (least, most) = series
            .iter()
            .flatten()
            .fold((ridge, ridge), |(least, most), point| (least.min(point.0), most.max(point.0)));
        let roof = [least / 4.0, ridge, most * 4.0]
            .map(|intensity| (intensity, peak.gigaflops.min(intensity * peak.gigabytes_per_second)))
            .to_vec();
        let title = format!(
            "roofline: GFLOP/s against FLOP per byte; peak {} GB/s, {} GFLOP/s",
            human::three_digits(peak.gigabytes_per_second),
            human::three_digits(peak.gigaflops)
        );
        charts.push(Chart { title, series, roof, labels: [human::figure; 2] });
    }
    charts.retain(|chart| chart.series.iter().any(|points| !points.is_empty()));
    charts
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let outcome = state.shown();
    let inner = frame_pane(frame, area, state, Pane::Charts, "", state.staleness(outcome));
    let mut names: Vec<String> = Vec::new();
    for name in outcome
        .variants
        .iter()
        .filter(|variant| variant.timing.spread.is_some())
        .map(|variant| phrases::series_name(variant))
    {
        names.extend((!names.contains(&name) && names.len() < 26).then_some(name));
    }
    let charts = charts(outcome, &names);
    if charts.is_empty() {
        return placeholder(
            frame,
            inner,
            state,
            "Add `scale n in 1K, 32K, 1M` to plot time against size, or `bytes` and `flops` for a roofline.",
        );
    }
    let entries = names.iter().enumerate().map(|(at, name)| {
        span(format!(" {}\u{a0}{name} ", letter(at)), Style::new().fg(state.theme.series(at)))
    });
    let legend: Vec<Line> = [Line::from_iter(entries)]
        .into_iter()
        .chain(
            phrases::crossings(outcome)
                .into_iter()
                .take(3)
                .map(|text| Line::from(span(format!(" {text}"), Style::new()))),
        )
        .collect();
    let height: usize =
        legend.iter().map(|line| line.width().div_ceil(usize::from(inner.width).max(1))).sum();
    let [plots, below] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(height as u16)]).areas(inner);
    frame.render_widget(Paragraph::new(legend).wrap(Wrap { trim: false }), below);
    let equal = vec![Constraint::Fill(1); charts.len()];
    let areas = if plots.height >= 9 * charts.len() as u16 && plots.width < 120 {
        Layout::vertical(equal)
    } else {
        Layout::horizontal(equal)
    }
    .split(plots);
    charts.iter().zip(areas.iter()).for_each(|(chart, &area)| draw_chart(frame, area, state, chart));
}

fn draw_chart(frame: &mut Frame, area: Rect, state: &State, chart: &Chart) {
    let theme = &state.theme;
    let bounds = |of: fn(&Point) -> f64| {
        let (least, most) = chart
            .series
            .iter()
            .flatten()
            .chain(&chart.roof)
            .map(of)
            .fold((f64::MAX, 0.0f64), |(least, most), value| (least.min(value), most.max(value)));
        if most > least { [least, most] } else { [least / 2.0, most * 2.0] }
    };
    let (x, y) = (bounds(|point| point.0), bounds(|point| point.1));
    let [title, body, axis] =
        Layout::vertical([Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    let [scale, plot, _] =
        Layout::horizontal([Constraint::Length(9), Constraint::Fill(1), Constraint::Length(1)]).areas(body);
    frame.render_widget(span(format!(" {}", chart.title), theme.text.bold()), title);
    let label = |row: u16| match row {
        0 => (chart.labels[1])(y[1]),
        _ if row + 1 == scale.height => (chart.labels[1])(y[0]),
        _ => String::new(),
    };
    frame.render_widget(
        Paragraph::new(
            (0..scale.height)
                .map(|row| Line::from(span(format!("{:>8}│", label(row)), theme.dim)))
                .collect::<Vec<_>>(),
        ),
        scale,
    );
    let axis = Rect { x: plot.x, width: plot.width, ..axis };
    frame.render_widget(span((chart.labels[0])(x[0]), theme.dim), axis);
    frame.render_widget(Line::from(span((chart.labels[0])(x[1]), theme.dim)).right_aligned(), axis);
    let paint = |context: &mut canvas::Context| {
        let mut join = |points: &[Point], colour| {
            points.windows(2).for_each(|pair| {
                context.draw(&canvas::Line::new(
                    pair[0].0.ln(),
                    pair[0].1.ln(),
                    pair[1].0.ln(),
                    pair[1].1.ln(),
                    colour,
                ))
            })
        };
        join(&chart.roof, theme.dim.fg.unwrap_or_default());
        chart.series.iter().enumerate().for_each(|(at, points)| join(points, theme.series(at)));
        for (at, points) in chart.series.iter().enumerate() {
            points.iter().for_each(|point| {
                context.print(
                    point.0.ln(),
                    point.1.ln(),
                    span(letter(at), Style::new().fg(theme.series(at)).bold()),
                )
            });
        }
    };
    let canvas = Canvas::default()
        .marker(Marker::Braille)
        .background_color(theme.text.bg.unwrap_or_default())
        .x_bounds(x.map(f64::ln))
        .y_bounds(y.map(f64::ln));
    frame.render_widget(canvas.paint(paint), plot);
}
