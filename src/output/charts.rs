//! What the charts show. The UI draws them in cells and the HTML report in SVG; all axes are logarithmic.

use super::phrases;
use crate::results::{Outcome, Peak, VariantResult, Work};
use crate::stats::Interval;
use crate::text::human;

/// A variant that has been measured.
pub struct Measured<'a> {
    pub variant: &'a VariantResult,
    /// An index into [`Charts::series`].
    pub series: usize,
    pub median: Interval,
}

pub struct Charts<'a> {
    pub measured: Vec<Measured<'a>>,
    /// The name of each line: a variant at all values of the plotted scale.
    pub series: Vec<String>,
    /// The first `scale` that has several positive values.
    scale: Option<&'a str>,
}

pub struct Chart<'a> {
    pub title: String,
    /// By series, and within one from left to right.
    pub points: Vec<Point<'a>>,
    /// The corners of the line that a device's peak draws.
    pub roof: Vec<(f64, f64)>,
    /// How to write a value of each axis.
    pub labels: [fn(f64) -> String; 2],
}

pub struct Point<'a> {
    pub x: f64,
    pub y: f64,
    pub of: &'a Measured<'a>,
}

pub struct Roofline<'a> {
    pub device: &'a str,
    pub peak: Peak,
    pub chart: Chart<'a>,
}

impl Chart<'_> {
    /// The points of each series that has any.
    pub fn lines(&self) -> impl Iterator<Item = &[Point<'_>]> {
        self.points.chunk_by(|a, b| a.of.series == b.of.series)
    }

    fn marked_if_modelled(mut self, works: &[fn(&VariantResult) -> Option<Work>]) -> Self {
        let mut all =
            self.points.iter().flat_map(|point| works.iter().filter_map(|work| work(point.of.variant)));
        if all.any(|work| work.is_modelled) {
            self.title += " (modelled)";
        }
        self
    }
}

fn is_plottable(value: f64) -> bool {
    value > 0.0 && value.is_finite()
}

fn size_along(scale: &str, variant: &VariantResult) -> Option<f64> {
    let param = variant.key().size().iter().find(|param| param.name == scale)?;
    Some(param.value.number()?.float()).filter(|&size| is_plottable(size))
}

fn size_label(size: f64) -> String {
    if size.fract() == 0.0 { human::count(size as usize) } else { human::figure(size) }
}

/// Each value of any other scale has a line of its own.
fn series_name(variant: &VariantResult, scale: Option<&str>) -> String {
    let name = variant.key().without_size().to_string();
    let others: Vec<_> = variant.key().size().iter().filter(|param| Some(&*param.name) != scale).collect();
    if scale.is_none() || others.is_empty() { name } else { format!("{name}, {}", phrases::values(others)) }
}

impl<'a> Charts<'a> {
    pub fn of(outcome: &'a Outcome) -> Self {
        Self::among(outcome.variants.iter().map(|variant| &**variant))
    }

    pub fn among(variants: impl Iterator<Item = &'a VariantResult>) -> Self {
        let timed: Vec<_> = variants.filter_map(|own| Some((own, own.timing.median_interval()?))).collect();
        let has_several_values = |scale: &&str| {
            let mut sizes = timed.iter().filter_map(|(variant, _)| size_along(scale, variant));
            sizes.next().is_some_and(|first| sizes.any(|size| size != first))
        };
        let scales = timed.first().map_or(&[][..], |(variant, _)| variant.key().size());
        let scale = scales.iter().map(|param| param.name.as_str()).find(has_several_values);

        let mut charts = Self { measured: Vec::new(), series: Vec::new(), scale };
        for (variant, median) in timed {
            let name = series_name(variant, scale);
            let series = charts.series.iter().position(|known| *known == name).unwrap_or(charts.series.len());
            if series == charts.series.len() {
                charts.series.push(name);
            }
            charts.measured.push(Measured { variant, series, median });
        }
        charts
    }

    /// `None` if no variant has a place.
    fn points(&self, place: impl Fn(&Measured) -> Option<(f64, f64)>) -> Option<Vec<Point<'_>>> {
        let placed = self.measured.iter().filter_map(|of| place(of).map(|(x, y)| Point { x, y, of }));
        let mut points: Vec<Point> =
            placed.filter(|point| is_plottable(point.x) && is_plottable(point.y)).collect();
        points.sort_by(|a, b| a.of.series.cmp(&b.of.series).then(a.x.total_cmp(&b.x)));
        (!points.is_empty()).then_some(points)
    }

    /// `value` gets a variant and its size.
    fn against_size(
        &self,
        what: &str,
        label: fn(f64) -> String,
        value: impl Fn(&Measured, f64) -> Option<f64>,
    ) -> Option<Chart<'_>> {
        let scale = self.scale?;
        let points = self.points(|measured| {
            let size = size_along(scale, measured.variant)?;
            Some((size, value(measured, size)?))
        })?;
        Some(Chart {
            title: format!("{what} against {scale}"),
            points,
            roof: Vec::new(),
            labels: [size_label, label],
        })
    }

    pub fn time(&self) -> Option<Chart<'_>> {
        // A coarse timer can give zero, for which the axis has no place.
        self.against_size("Time", human::duration, |measured, _| Some(measured.median.estimate.max(1.0)))
    }

    /// By `bytes`, or else by `flops`, or else by the size itself.
    pub fn throughput(&self) -> Option<Chart<'_>> {
        let per_microsecond = format!("{} per µs", self.scale?);
        let rate = |unit, work: fn(&VariantResult) -> Option<Work>| {
            let chart = self.against_size(unit, human::figure, |measured, _| {
                Some(work(measured.variant)?.amount / measured.variant.timing.median()?)
            });
            chart.map(|chart| chart.marked_if_modelled(&[work]))
        };
        let is_stated = |work: Option<Work>| work.is_some_and(|work| !work.is_modelled);
        let states = |work: fn(&VariantResult) -> Option<Work>| {
            self.measured.iter().any(|measured| is_stated(work(measured.variant)))
        };
        // What the user has stated keeps its chart when a profile arrives.
        if states(VariantResult::flops) && !states(VariantResult::bytes) {
            return rate("GFLOP/s", VariantResult::flops);
        }
        rate("GB/s", VariantResult::bytes).or_else(|| rate("GFLOP/s", VariantResult::flops)).or_else(|| {
            self.against_size(&per_microsecond, human::figure, |measured, size| {
                Some(size / measured.median.estimate * 1e3)
            })
        })
    }

    /// One for each device on which a variant has both bytes and flops, stated or modelled.
    pub fn rooflines(&self) -> Vec<Roofline<'_>> {
        let (mut rooflines, mut seen) = (Vec::new(), Vec::new());
        for Measured { variant, .. } in &self.measured {
            if let Some(peak) = variant.peak
                && !seen.contains(&variant.device())
            {
                seen.push(variant.device());
                rooflines.extend(self.roofline(variant, peak));
            }
        }
        rooflines
    }

    /// That of the device of `first`.
    fn roofline<'s>(&'s self, first: &'s VariantResult, peak: Peak) -> Option<Roofline<'s>> {
        let points = self.points(|Measured { variant, .. }| {
            let (compute, bandwidth) = (variant.gigaflops()?, variant.gigabytes_per_second()?);
            (variant.device() == first.device()).then_some((compute / bandwidth, compute))
        })?;
        let ridge = Some(peak.gigaflops / peak.gigabytes_per_second).filter(|&ridge| is_plottable(ridge))?;
        let (least, most) = points
            .iter()
            .fold((ridge, ridge), |(least, most), point| (least.min(point.x), most.max(point.x)));
        let roof =
            [least / 4.0, ridge, most * 4.0].map(|x| (x, peak.gigaflops.min(x * peak.gigabytes_per_second)));
        let title = "GFLOP/s against FLOP per byte".to_owned();
        let chart = Chart { title, points, roof: roof.into(), labels: [human::figure; 2] };
        let chart = chart.marked_if_modelled(&[VariantResult::bytes, VariantResult::flops]);
        Some(Roofline { device: &first.device().name, peak, chart })
    }
}
