//! The plots of a measured run.

use std::collections::HashMap;
use std::ops::Range;

use super::svg::{Axis, Style, Svg, WIDTH};
use crate::output::charts::{Chart, Charts, Measured, Point, Roofline};
use crate::output::content::{self, distinct};
use crate::output::phrases;
use crate::results::Outcome;
use crate::stats::{self, Interval};
use crate::text::human;

const ROW_HEIGHT: f64 = 30.0;
const AXIS_HEIGHT: f64 = 26.0;
const LONGEST_NAME: usize = 44;
const BINS: usize = 120;
/// The area inside the axes of a plot that has two.
const ACROSS: Range<f64> = 70.0..WIDTH - 20.0;
const DOWN: Range<f64> = 10.0..300.0;

pub fn all(outcome: &Outcome) -> String {
    let charts = Charts::of(outcome);
    // A plot with a row for each variant has those of the table.
    let by_key: HashMap<_, _> = charts.measured.iter().map(|own| (own.variant.key(), own)).collect();
    let shown = content::shown(outcome).into_iter().map(|id| outcome.variants[id].key());
    let measured: Vec<&Measured> = shown.filter_map(|key| by_key.get(key).copied()).collect();
    let mut figures = Vec::from_iter(charts.time().map(|chart| against_size(&chart, &charts.series)));
    for size in distinct(measured.iter().map(|measured| measured.variant.key().size())) {
        let rows: Vec<_> = measured.iter().copied().filter(|row| row.variant.key().size() == size).collect();
        let title = if size.is_empty() {
            "Median time".to_owned()
        } else {
            format!("Median time, {}", phrases::values(size))
        };
        figures.push(medians(&rows, &title));
    }
    if !measured.is_empty() {
        figures.push(distributions(&measured));
    }
    figures.extend(charts.rooflines().iter().map(|found| roofline(found, &charts.series)));
    figures.concat()
}

/// A logarithmic axis has no place for the zero that a coarse timer can give.
fn positive(ns: f64) -> f64 {
    ns.max(1.0)
}

fn row_middle(row: usize) -> f64 {
    (row as f64 + 0.5) * ROW_HEIGHT
}

/// A svg with one named row per variant, and the pixel at which the names end.
fn named_rows(rows: &[&Measured], name: impl Fn(&Measured) -> String) -> (Svg, f64) {
    let shorten = |name: String| match name.chars().count().checked_sub(LONGEST_NAME) {
        Some(excess @ 1..) => std::iter::once('…').chain(name.chars().skip(excess + 1)).collect(),
        _ => name,
    };
    let names: Vec<String> = rows.iter().map(|measured| shorten(name(measured))).collect();
    let left = 20.0 + 7.5 * names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as f64;
    let mut svg = Svg::new(rows.len() as f64 * ROW_HEIGHT + AXIS_HEIGHT);
    for (row, name) in names.iter().enumerate() {
        svg.text((left - 10.0, row_middle(row)), "end", "name", name);
    }
    (svg, left)
}

fn medians(rows: &[&Measured], title: &str) -> String {
    let (mut svg, left) = named_rows(rows, |measured| measured.variant.key().without_size().to_string());
    let slowest = rows.iter().map(|measured| measured.median.high).fold(0.0, f64::max);
    let axis = Axis::linear(slowest, left..WIDTH - 240.0);
    svg.bottom_axis(&axis, &axis.ticks(), 0.0..rows.len() as f64 * ROW_HEIGHT, human::duration);
    for (row, measured) in rows.iter().enumerate() {
        let (y, Interval { estimate, low, high, .. }) = (row_middle(row), measured.median);
        let (low, high) = (axis.place(low), axis.place(high));
        svg.bar(Style(measured.series), left..axis.place(estimate), y - 9.0..y + 9.0);
        svg.line(
            "whisker",
            &[(low, y - 5.0), (low, y + 5.0), (low, y), (high, y), (high, y - 5.0), (high, y + 5.0)],
        );
        svg.text((WIDTH - 170.0, y), "end", "name", &human::duration(estimate));
        svg.text((WIDTH - 158.0, y), "start", "standing", &phrases::standing(measured.variant));
    }
    let whiskers = if rows.iter().all(|measured| measured.median.is_sure) {
        "Whiskers are 99% intervals of the median."
    } else {
        "Whiskers are 99% intervals of the median, or span all samples where there are too few."
    };
    svg.figure(title, &format!("Shorter is faster. {whiskers}"))
}

fn distributions(rows: &[&Measured]) -> String {
    let (mut svg, left) = named_rows(rows, |measured| measured.variant.name.clone());
    let right = WIDTH - 30.0;
    // One stall of the machine must not squeeze all else into a corner.
    let spreads = rows.iter().filter_map(|measured| measured.variant.timing.spread);
    let ends = spreads.flat_map(|spread| [spread.min, spread.max.min(2.0 * spread.p95)]);
    let axis = Axis::logarithmic(ends.map(positive), left..right);
    svg.bottom_axis(&axis, &axis.ticks(), 0.0..rows.len() as f64 * ROW_HEIGHT, human::duration);
    let bin_width = (right - left) / BINS as f64;
    for (row, measured) in rows.iter().enumerate() {
        let floor = row_middle(row) + 11.0;
        let places = measured.variant.timing.samples.iter().map(|&ns| axis.place(positive(ns as f64)));
        let counts = stats::histogram(places, left, right, BINS);
        let most = counts.iter().copied().max().unwrap_or(1) as f64;
        for (bin, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let (x, height) = (left + bin as f64 * bin_width, (22.0 * count as f64 / most).max(1.5));
            svg.bar(Style(measured.series), x..x + bin_width - 0.5, floor - height..floor);
        }
        let x = axis.place(positive(measured.median.estimate));
        svg.line("whisker", &[(x, floor - 23.0), (x, floor + 3.0)]);
    }
    svg.figure(
        "Distribution of samples",
        "Time is logarithmic, and a line marks each median. The last bin also holds all slower samples.",
    )
}

/// A plot with both axes drawn.
fn with_axes(chart: &Chart, x: &Axis, x_ticks: &[f64], y: &Axis) -> Svg {
    let mut svg = Svg::new(DOWN.end + AXIS_HEIGHT);
    svg.bottom_axis(x, x_ticks, DOWN, chart.labels[0]);
    svg.left_axis(y, ACROSS, chart.labels[1]);
    svg
}

fn against_size(chart: &Chart, names: &[String]) -> String {
    let sizes = distinct(chart.points.iter().map(|point| point.x));
    let ends = |point: &Point| [point.of.median.low, point.of.median.high].map(positive);
    let x = Axis::logarithmic(sizes.iter().copied(), ACROSS);
    let y = Axis::logarithmic(chart.points.iter().flat_map(ends), DOWN.end..DOWN.start);
    let mut svg = with_axes(chart, &x, &if sizes.len() <= 12 { sizes } else { x.ticks() }, &y);
    for line in chart.lines() {
        let series = line[0].of.series;
        let place = |point: &Point| (x.place(point.x), y.place(point.y));
        for point in line {
            svg.curve(Style(series), &ends(point).map(|ns| (x.place(point.x), y.place(ns))));
            let tooltip = format!("{}: {}", point.of.variant.name, human::duration(point.of.median.estimate));
            svg.marker(Style(series), place(point), &tooltip);
        }
        svg.curve(Style(series), &line.iter().map(place).collect::<Vec<_>>());
        svg.name_series(Style(series), &names[series]);
    }
    svg.figure(&chart.title, "Medians with their intervals. Both axes are logarithmic.")
}

fn roofline(Roofline { device, peak, chart }: &Roofline, names: &[String]) -> String {
    let all = || chart.points.iter().map(|point| (point.x, point.y)).chain(chart.roof.iter().copied());
    let x = Axis::logarithmic(all().map(|(x, _)| x), ACROSS);
    let y = Axis::logarithmic(all().map(|(_, y)| y), DOWN.end..DOWN.start);
    let mut svg = with_axes(chart, &x, &x.ticks(), &y);
    let roof: Vec<_> = chart.roof.iter().map(|corner| (x.place(corner.0), y.place(corner.1))).collect();
    svg.line("whisker", &roof);
    for line in chart.lines() {
        let series = line[0].of.series;
        svg.name_series(Style(series), &names[series]);
        for point in line {
            let tooltip = format!("{}: {} GFLOP/s", point.of.variant.name, human::three_digits(point.y));
            svg.marker(Style(series), (x.place(point.x), y.place(point.y)), &tooltip);
        }
    }
    let explanation = format!(
        "{}. The roof is the measured peak, {} GB/s and {} GFLOP/s; data that fits a cache can beat it.",
        chart.title,
        human::three_digits(peak.gigabytes_per_second),
        human::three_digits(peak.gigaflops)
    );
    svg.figure(&format!("Roofline of {device}"), &explanation)
}
