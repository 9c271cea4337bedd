//! Time and throughput against size, and the roofline.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::canvas::{self, Canvas};

use crate::output::charts::{Chart, Charts, Roofline};
use crate::output::phrases;
use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::keys::Hint;
use crate::tui::pane::{Pane, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{axes, paragraph, placeholder, span};

/// Each series is drawn with a letter too, so that colour is not all that tells them apart.
const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const SHOWN_CROSSINGS: usize = 3;

#[derive(Default)]
pub struct ChartsPane;

impl Pane for ChartsPane {
    fn title(&self) -> &'static str {
        "Charts"
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        vec![(":", "directive"), ("r", "run again"), ("R", "report")]
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let (outcome, listing, inner) = (state.shown(), state.listing(), slot.inner());
        let detail =
            if listing.charted.is_some() { "the leaders, the baseline and the selected variant" } else { "" };
        slot.draw_border(frame, state, self.title(), detail, Some(outcome));
        let all = Charts::among(
            outcome.variants.iter().map(|own| &**own).filter(|own| listing.is_charted(own.key())),
        );
        let rooflines = all.rooflines().into_iter().map(|roofline| with_peak_in_title(roofline, state));
        let charts: Vec<Chart> = all.time().into_iter().chain(all.throughput()).chain(rooflines).collect();
        if charts.is_empty() {
            let text = "Add `scale n in 1K, 32K, 1M` to plot time against size. A roofline needs bytes and flops, from directives or the profile.";
            return placeholder(frame, inner, state, text);
        }
        let legend = legend(state, &all.series, inner.width.into());
        let height = legend.len().min(usize::from(inner.height / 2));
        let [plots, below] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(height as u16)]).areas(inner);
        draw_text(frame, below, legend);
        let equal = vec![Constraint::Fill(1); charts.len()];
        let is_tall = plots.height >= 9 * charts.len() as u16 && plots.width < 120;
        let layout = if is_tall { Layout::vertical(equal) } else { Layout::horizontal(equal) };
        for (chart, &area) in charts.iter().zip(layout.split(plots).iter()) {
            draw_chart(frame, area, state, chart);
        }
    }
}

fn with_peak_in_title<'a>(Roofline { device, peak, chart }: Roofline<'a>, state: &State) -> Chart<'a> {
    let owner = if state.shown().devices.len() > 1 { format!(" of {device}") } else { String::new() };
    let [bandwidth, compute] = [peak.gigabytes_per_second, peak.gigaflops].map(human::three_digits);
    Chart {
        title: format!("Roofline{owner}: {}; peak {bandwidth} GB/s, {compute} GFLOP/s", chart.title),
        ..chart
    }
}

fn legend(state: &State, series: &[String], width: usize) -> Vec<Line<'static>> {
    let mut lines: Vec<Line> = Vec::new();
    for (at, (letter, name)) in LETTERS.chars().zip(series).enumerate() {
        let entry = span(format!(" {letter} {name} "), Style::new().fg(state.theme.series(at)));
        match lines.last_mut() {
            Some(line) if line.width() + entry.width() <= width => line.push_span(entry),
            _ => lines.push(entry.into()),
        }
    }
    let crossings = phrases::crossings(state.shown()).into_iter().take(SHOWN_CROSSINGS);
    lines.extend(crossings.flat_map(|text| paragraph(&text, " ", Style::new(), width)));
    lines
}

/// The least and the greatest value, moved apart if they are the same.
fn bounds(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let (least, most) =
        values.fold((f64::MAX, 0.0f64), |(least, most), value| (least.min(value), most.max(value)));
    if most > least { [least, most] } else { [least / 2.0, most * 2.0] }
}

fn connect(context: &mut canvas::Context, points: &[(f64, f64)], colour: Color) {
    for pair in points.windows(2) {
        context.draw(&canvas::Line::new(
            pair[0].0.ln(),
            pair[0].1.ln(),
            pair[1].0.ln(),
            pair[1].1.ln(),
            colour,
        ));
    }
}

fn draw_chart(frame: &mut Frame, area: Rect, state: &State, chart: &Chart) {
    let theme = &state.theme;
    let mut lines: Vec<(usize, Vec<(f64, f64)>)> = Vec::new();
    for line in chart.lines().filter(|line| line[0].of.series < LETTERS.len()) {
        lines.push((line[0].of.series, line.iter().map(|point| (point.x, point.y)).collect()));
    }
    let all = || lines.iter().flat_map(|(_, points)| points).chain(&chart.roof);
    let (x, y) = (bounds(all().map(|point| point.0)), bounds(all().map(|point| point.1)));
    let heading = paragraph(&chart.title, " ", theme.text.bold(), area.width.into());
    let height = (heading.len() as u16).min(area.height / 4).max(1);
    let [title, body] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
    draw_text(frame, title, heading);
    let plot = axes(frame, body, state, 8, y.map(chart.labels[1]), x.map(chart.labels[0]));
    let paint = |context: &mut canvas::Context| {
        connect(context, &chart.roof, theme.dim.fg.unwrap_or_default());
        for &(series, ref points) in &lines {
            connect(context, points, theme.series(series));
            for (x, y) in points {
                context.print(
                    x.ln(),
                    y.ln(),
                    span(&LETTERS[series..=series], Style::new().fg(theme.series(series)).bold()),
                );
            }
        }
    };
    let canvas = Canvas::default()
        .marker(Marker::Braille)
        .background_color(theme.text.bg.unwrap_or_default())
        .x_bounds(x.map(f64::ln))
        .y_bounds(y.map(f64::ln));
    frame.render_widget(canvas.paint(paint), plot);
}
