//! Pictures of 2-D outputs, as PNGs inside the page.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::{ImageFormat, Rgb, RgbImage};

use super::escape;
use crate::data::{Array, LaneSet, Scalar, Summary, Wanted};
use crate::lang::View;
use crate::output::beside;
use crate::output::content::{self, Output};
use crate::results::Outcome;
use crate::text::human;

/// Larger outputs are sampled down to this many pixels a side.
const LONGEST_SIDE: usize = 512;
/// From least to greatest. It gets steadily lighter, so it also reads in grey.
const RAMP: [[u8; 3]; 5] = [[24, 16, 72], [48, 84, 150], [32, 150, 140], [130, 205, 85], [252, 235, 90]];
/// For what was never written or is no finite number.
const MISSING: [u8; 3] = [255, 0, 255];
/// In the map of a wrong output. They differ in lightness too.
const WRONG: [u8; 3] = [230, 40, 40];
const RIGHT: [u8; 3] = [225, 228, 232];

/// For each: its input, what it got, what was wanted, and where the two differ.
pub fn of_wrong_outputs(outcome: &Outcome) -> String {
    content::outputs(outcome).iter().filter_map(|output| comparison(output, output.wrong()?)).collect()
}

pub fn of_other_outputs(outcome: &Outcome) -> String {
    let figure = |output: &Output| {
        let (canvas, name) = (Canvas::of(&output.array.shape)?, name(output));
        let scale =
            Scale { like: output.array, summary: *output.array.summary(), is_colour: is_colour(output) };
        scale.figure(&name, output.array, &canvas)
    };
    let outputs = content::outputs(outcome);
    let figures: String =
        outputs.iter().filter(|output| output.wrong().is_none()).filter_map(figure).collect();
    if figures.is_empty() { figures } else { format!("<div class=\"pictures\">\n{figures}</div>\n") }
}

fn name(output: &Output) -> String {
    format!("{} of {}", output.buffer.name, output.variant.name)
}

fn comparison(output: &Output, wanted: &Wanted) -> Option<String> {
    let (array, is_colour) = (output.array, is_colour(output));
    let canvas = Canvas::of(&array.shape)?.showing(&wanted.wrong, array.ty.lanes());
    let input = beside::pictured_input(output.variant, output.buffer).and_then(|(name, input)| {
        let is_colour = is_colour && input.ty.lanes() > 2;
        let canvas = Canvas::of(beside::shape(&array.shape, &input.shape)?)?;
        Scale { like: input, summary: *input.summary(), is_colour }.figure(&name, input, &canvas)
    });
    let scale = Scale { like: array, summary: array.summary().merge(*wanted.values.summary()), is_colour };
    let count = format!("{} of {} values, in red", wanted.wrong.len(), human::count(array.lanes()));
    let map = canvas.paint(|pixel, _| Some(if canvas.wrong.contains_key(&pixel) { WRONG } else { RIGHT }))?;
    let figures = [
        input,
        scale.figure("got", array, &canvas),
        scale.figure("want", &wanted.values, &canvas),
        Some(figure("wrong", &count, &map, "")),
    ];
    let figures: String = figures.into_iter().flatten().collect();
    Some(format!("<h3>{}</h3>\n<div class=\"pictures compared\">\n{figures}</div>\n", escape(&name(output))))
}

fn figure(title: &str, remarks: &str, png: &[u8], legend: &str) -> String {
    let title = escape(title);
    format!(
        "<figure><figcaption>{title}<span>{}</span></figcaption>\n\
         <img alt=\"{title}\" src=\"data:image/png;base64,{}\">{legend}</figure>\n",
        escape(remarks),
        STANDARD.encode(png)
    )
}

fn is_colour(Output { variant, buffer, array }: &Output) -> bool {
    let is_usual = variant.is_image(buffer) || array.ty.scalar() == Some(Scalar::UChar);
    matches!(array.ty.lanes(), 3 | 4) && buffer.view.map_or(is_usual, |view| view == View::Image)
}

/// How values become colours.
struct Scale<'a> {
    /// Gives the type that they are read with.
    like: &'a Array,
    summary: Summary,
    is_colour: bool,
}

impl Scale<'_> {
    /// `None` for structs.
    fn figure(&self, title: &str, values: &Array, canvas: &Canvas) -> Option<String> {
        let (scalar, lanes, summary) = (self.like.ty.scalar()?, self.like.ty.lanes(), &self.summary);
        let finite =
            |lane: usize| values.get(lane).map(|number| number.float()).filter(|value| value.is_finite());
        let mut remarks = vec![self.like.describe()];
        let (png, legend) = if self.is_colour {
            let full = if scalar.is_float() { 1.0 } else { scalar.int_range().1 as f64 };
            let channel = |lane| finite(lane).map(|value| (value / full * 255.0).round() as u8);
            let colour = |first| Some([channel(first)?, channel(first + 1)?, channel(first + 2)?]);
            (canvas.paint(|_, element| colour(element * lanes))?, String::new())
        } else {
            let span = (summary.max - summary.min).max(f64::MIN_POSITIVE);
            let colour = |element| finite(element * lanes).map(|value| shade((value - summary.min) / span));
            remarks.extend((lanes > 1).then(|| "first lane".to_owned()));
            (canvas.paint(|_, element| colour(element))?, ramp_legend(summary))
        };
        if values.summary().finite < values.lanes() {
            remarks.push("magenta is unwritten or not finite".to_owned());
        }
        Some(figure(title, &remarks.join("; "), &png, &legend))
    }
}

/// Which element each pixel shows.
struct Canvas {
    rows: usize,
    cols: usize,
    /// The elements across one pixel.
    step: usize,
    /// A pixel with a wrong element under it shows that one, so that none is lost in scaling down.
    wrong: HashMap<(usize, usize), usize>,
}

impl Canvas {
    fn of(shape: &[usize]) -> Option<Self> {
        let &[rows, cols] = shape else { return None };
        Some(Self { rows, cols, step: rows.max(cols).div_ceil(LONGEST_SIDE), wrong: HashMap::new() })
    }

    fn showing(self, wrong: &LaneSet, lanes: usize) -> Self {
        let Self { rows, cols, step, .. } = self;
        let under = |(x, y): (usize, usize)| {
            let lanes_of =
                |row: usize| (row * cols + x * step) * lanes..(row * cols + cols.min((x + 1) * step)) * lanes;
            let lane = (y * step..rows.min((y + 1) * step)).find_map(|row| wrong.first_in(lanes_of(row)))?;
            Some(((x, y), lane / lanes))
        };
        let pixels = (0..rows.div_ceil(step)).flat_map(|y| (0..cols.div_ceil(step)).map(move |x| (x, y)));
        Self { wrong: pixels.filter_map(under).collect(), ..self }
    }

    /// `colour` takes a pixel and its element.
    fn paint(&self, colour: impl Fn((usize, usize), usize) -> Option<[u8; 3]>) -> Option<Vec<u8>> {
        let (width, height) = (self.cols.div_ceil(self.step), self.rows.div_ceil(self.step));
        let image = RgbImage::from_fn(width as u32, height as u32, |x, y| {
            let (x, y) = (x as usize, y as usize);
            let element = self.wrong.get(&(x, y)).copied().unwrap_or((y * self.cols + x) * self.step);
            Rgb(colour((x, y), element).unwrap_or(MISSING))
        });
        let mut png = std::io::Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).ok()?;
        Some(png.into_inner())
    }
}

/// The colour at `share` of the way along the ramp.
fn shade(share: f64) -> [u8; 3] {
    let position = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let stop = (position as usize).min(RAMP.len() - 2);
    std::array::from_fn(|channel| {
        let (from, to) = (f64::from(RAMP[stop][channel]), f64::from(RAMP[stop + 1][channel]));
        (from + (to - from) * (position - stop as f64)).round() as u8
    })
}

fn ramp_legend(summary: &Summary) -> String {
    if summary.finite == 0 {
        return String::new();
    }
    let stops = human::join(RAMP.map(|[red, green, blue]| format!("rgb({red},{green},{blue})")), ",");
    format!(
        "<div class=\"ramp\" style=\"background:linear-gradient(to right,{stops})\"></div>\
         <div class=\"ends\"><span>{}</span><span>{}</span></div>",
        human::figure(summary.min),
        human::figure(summary.max)
    )
}
