//! The plots of a measured run.

use std::ops::Range;

use super::chart::{Axis, Chart, Point, Style, WIDTH};
use crate::engine::{Outcome, Peak, VariantResult};
use crate::output::content::{distinct, median_interval};
use crate::output::phrases;
use crate::stats::{self, Interval, Spread};
use crate::text::human;

const ROW_HEIGHT: f64 = 30.0;
const AXIS_HEIGHT: f64 = 26.0;
const LONGEST_NAME: usize = 44;
const BINS: usize = 120;
/// The area inside the axes of a plot that has two.
const ACROSS: Range<f64> = 70.0..WIDTH - 20.0;
const DOWN: Range<f64> = 10.0..300.0;

/// A variant that was measured.
struct Timed<'a> {
    variant: &'a VariantResult,
    /// Its name without the problem size.
    series: String,
    style: Style,
    median: Interval,
    spread: Spread,
}

pub fn all(outcome: &Outcome) -> String {
    let series = distinct(outcome.variants.iter().map(|variant| phrases::series_name(variant)));
    let mut timed = Vec::new();
    for variant in &outcome.variants {
        let (Some(median), Some(spread)) = (median_interval(variant), variant.timing.spread) else {
            continue;
        };
        let name = phrases::series_name(variant);
        let style = Style(series.iter().position(|other| *other == name).unwrap_or(0));
        timed.push(Timed { variant, series: name, style, median, spread });
    }
    let mut figures = Vec::from_iter(against_size(&timed));
    for (size, group) in groups(&timed, |timed| &timed.variant.size) {
        let size: String = size.iter().map(|(name, value)| format!(", {name} = {value}")).collect();
        figures.push(medians(&group, &format!("Median time{size}")));
    }
    if !timed.is_empty() {
        figures.push(distributions(&timed.iter().collect::<Vec<_>>()));
    }
    for (device, group) in groups(&timed, |timed| &timed.variant.device) {
        let peak = group.iter().find_map(|timed| timed.variant.peak);
        figures.extend(peak.and_then(|peak| roofline(&group, peak, &device.name)));
    }
    figures.concat()
}

/// In order of first appearance.
fn groups<'a, T, K: PartialEq>(items: &'a [T], key: impl Fn(&'a T) -> K) -> Vec<(K, Vec<&'a T>)> {
    let members = |wanted: K| {
        let members = items.iter().filter(|item| key(item) == wanted).collect();
        (wanted, members)
    };
    distinct(items.iter().map(&key)).into_iter().map(members).collect()
}

/// A logarithmic axis has no place for the zero that a coarse timer can give.
fn positive(ns: f64) -> f64 {
    ns.max(1.0)
}

fn row_middle(row: usize) -> f64 {
    (row as f64 + 0.5) * ROW_HEIGHT
}

/// A chart with one named row per variant, and the pixel at which the names end.
fn named_rows(rows: &[&Timed], name: impl Fn(&Timed) -> String) -> (Chart, f64) {
    let shorten = |name: String| match name.chars().count().checked_sub(LONGEST_NAME) {
        Some(excess @ 1..) => std::iter::once('…').chain(name.chars().skip(excess + 1)).collect(),
        _ => name,
    };
    let names: Vec<String> = rows.iter().map(|timed| shorten(name(timed))).collect();
    let left = 20.0 + 7.5 * names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as f64;
    let mut chart = Chart::new(rows.len() as f64 * ROW_HEIGHT + AXIS_HEIGHT);
    for (row, name) in names.iter().enumerate() {
        chart.text((left - 10.0, row_middle(row)), "end", "name", name);
    }
    (chart, left)
}

fn medians(rows: &[&Timed], title: &str) -> String {
    let (mut chart, left) = named_rows(rows, |timed| timed.series.clone());
    let slowest = rows.iter().map(|timed| timed.median.high).fold(0.0, f64::max);
    let axis = Axis::linear(slowest, left..WIDTH - 240.0);
    chart.bottom_axis(&axis, &axis.ticks(), 0.0..rows.len() as f64 * ROW_HEIGHT, human::duration);
    for (row, timed) in rows.iter().enumerate() {
        let (y, Interval { estimate, low, high, .. }) = (row_middle(row), timed.median);
        let (low, high) = (axis.place(low), axis.place(high));
        chart.bar(timed.style, left..axis.place(estimate), y - 9.0..y + 9.0);
        chart.line(
            "whisker",
            &[(low, y - 5.0), (low, y + 5.0), (low, y), (high, y), (high, y - 5.0), (high, y + 5.0)],
        );
        chart.text((WIDTH - 170.0, y), "end", "name", &human::duration(estimate));
        chart.text((WIDTH - 158.0, y), "start", "standing", &phrases::standing(timed.variant));
    }
    let whiskers = if rows.iter().all(|timed| timed.median.is_sure) {
        "Whiskers are 99% intervals of the median."
    } else {
        "Whiskers are 99% intervals of the median, or span all samples where there are too few."
    };
    chart.figure(title, &format!("Shorter is faster. {whiskers}"))
}

fn distributions(rows: &[&Timed]) -> String {
    let (mut chart, left) = named_rows(rows, |timed| timed.variant.name.clone());
    let right = WIDTH - 30.0;
    // One stall of the machine must not squeeze all else into a corner.
    let ends = rows.iter().flat_map(|timed| [timed.spread.min, timed.spread.max.min(2.0 * timed.spread.p95)]);
    let axis = Axis::logarithmic(ends.map(positive), left..right);
    chart.bottom_axis(&axis, &axis.ticks(), 0.0..rows.len() as f64 * ROW_HEIGHT, human::duration);
    let bin_width = (right - left) / BINS as f64;
    for (row, timed) in rows.iter().enumerate() {
        let floor = row_middle(row) + 11.0;
        let places = timed.variant.timing.samples.iter().map(|&ns| axis.place(positive(ns as f64)));
        let counts = stats::histogram(places, left, right, BINS);
        let most = counts.iter().copied().max().unwrap_or(1) as f64;
        for (bin, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let (x, height) = (left + bin as f64 * bin_width, (22.0 * count as f64 / most).max(1.5));
            chart.bar(timed.style, x..x + bin_width - 0.5, floor - height..floor);
        }
        let x = axis.place(positive(timed.spread.median));
        chart.line("whisker", &[(x, floor - 23.0), (x, floor + 3.0)]);
    }
    chart.figure(
        "Distribution of samples",
        "Time is logarithmic, and a line marks each median. The last bin also holds all slower samples.",
    )
}

/// `None` unless a `scale` gives at least two positive sizes.
fn against_size(timed: &[Timed]) -> Option<String> {
    let scales = &timed.first()?.variant.size;
    let size_along = |scale: usize, timed: &Timed| {
        Some(timed.variant.size.get(scale)?.1.number()?.float())
            .filter(|size| *size > 0.0 && size.is_finite())
    };
    let sizes_along = |scale: usize| distinct(timed.iter().filter_map(|timed| size_along(scale, timed)));
    let scale = (0..scales.len()).find(|&scale| sizes_along(scale).len() > 1)?;
    let sizes = sizes_along(scale);
    let x = Axis::logarithmic(sizes.iter().copied(), ACROSS);
    let times = timed.iter().flat_map(|timed| [timed.median.low, timed.median.high]);
    let y = Axis::logarithmic(times.map(positive), DOWN.end..DOWN.start);
    let mut chart = Chart::new(DOWN.end + AXIS_HEIGHT);
    let label =
        |size: f64| if size.fract() == 0.0 { human::count(size as usize) } else { human::figure(size) };
    chart.bottom_axis(&x, &if sizes.len() <= 12 { sizes } else { x.ticks() }, DOWN, label);
    chart.left_axis(&y, ACROSS, human::duration);

    // Each value of any other `scale` has a line of its own.
    let line_name = |timed: &Timed| {
        let others = timed.variant.size.iter().enumerate().filter(|(at, _)| *at != scale);
        others.fold(timed.series.clone(), |line, (_, (name, value))| format!("{line}, {name} = {value}"))
    };
    for (index, (name, members)) in groups(timed, line_name).into_iter().enumerate() {
        let style = if scales.len() == 1 { members[0].style } else { Style(index) };
        let mut points: Vec<Point> = Vec::new();
        for timed in members {
            let Some(across) = size_along(scale, timed).map(|size| x.place(size)) else { continue };
            let at = |ns: f64| (across, y.place(positive(ns)));
            let Interval { estimate, low, high, .. } = timed.median;
            chart.curve(style, &[at(low), at(high)]);
            chart.marker(
                style,
                at(estimate),
                &format!("{}: {}", timed.variant.name, human::duration(estimate)),
            );
            points.push(at(estimate));
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        chart.curve(style, &points);
        chart.name_series(style, &name);
    }
    Some(chart.figure(
        &format!("Time against {}", scales[scale].0),
        "Medians with their intervals. Both axes are logarithmic.",
    ))
}

/// `None` unless some variant states both `bytes` and `flops`.
fn roofline(timed: &[&Timed], peak: Peak, device: &str) -> Option<String> {
    let is_plottable = |value: f64| value > 0.0 && value.is_finite();
    let mut points = Vec::new();
    for &timed in timed {
        let (Some(compute), Some(bandwidth)) =
            (timed.variant.gigaflops(), timed.variant.gigabytes_per_second())
        else {
            continue;
        };
        if is_plottable(compute) && is_plottable(bandwidth) {
            points.push((timed, compute / bandwidth, compute));
        }
    }
    let ridge = peak.gigaflops / peak.gigabytes_per_second;
    if points.is_empty() || !is_plottable(ridge) {
        return None;
    }
    let roof = |intensity: f64| (intensity * peak.gigabytes_per_second).min(peak.gigaflops);
    let intensities = points.iter().map(|(_, intensity, _)| *intensity).chain([ridge / 4.0, ridge * 4.0]);
    let x = Axis::logarithmic(intensities, ACROSS);
    let corners = [x.values().start, ridge, x.values().end];
    let rates = points.iter().map(|(.., compute)| *compute).chain(corners.map(roof));
    let y = Axis::logarithmic(rates, DOWN.end..DOWN.start);
    let mut chart = Chart::new(DOWN.end + AXIS_HEIGHT);
    chart.bottom_axis(&x, &x.ticks(), DOWN, human::figure);
    chart.left_axis(&y, ACROSS, human::figure);
    chart.line("whisker", &corners.map(|intensity| (x.place(intensity), y.place(roof(intensity)))));
    for (name, members) in groups(&points, |(timed, ..)| &timed.series) {
        chart.name_series(members[0].0.style, name);
        for (timed, intensity, compute) in members {
            let tooltip = format!("{}: {} GFLOP/s", timed.variant.name, human::three_digits(*compute));
            chart.marker(timed.style, (x.place(*intensity), y.place(*compute)), &tooltip);
        }
    }
    let explanation = format!(
        "GFLOP/s against FLOP per byte. The roof is the measured peak, {} GB/s and {} GFLOP/s; data that fits a cache can beat it.",
        human::three_digits(peak.gigabytes_per_second),
        human::three_digits(peak.gigaflops)
    );
    Some(chart.figure(&format!("Roofline of {device}"), &explanation))
}
