//! Pictures of 2-D outputs, as PNGs inside the page.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::{ImageFormat, Rgb, RgbImage};

use super::escape;
use crate::data::{Array, Scalar};
use crate::lang::View;
use crate::output::content::{self, Output};
use crate::results::Outcome;
use crate::text::human;

/// Larger outputs are sampled down to this many pixels a side.
const LONGEST_SIDE: usize = 512;
/// From least to greatest. It gets steadily lighter, so it also reads in grey.
const RAMP: [[u8; 3]; 5] = [[24, 16, 72], [48, 84, 150], [32, 150, 140], [130, 205, 85], [252, 235, 90]];
/// For what was never written or is no finite number.
const MISSING: [u8; 3] = [255, 0, 255];

pub fn all(outcome: &Outcome) -> String {
    let figures: String = content::outputs(outcome).iter().filter_map(figure).collect();
    if figures.is_empty() { figures } else { format!("<div class=\"pictures\">\n{figures}</div>\n") }
}

fn figure(output: &Output) -> Option<String> {
    let Output { variant, buffer, array } = output;
    let (&[rows, cols], Some(scalar)) = (&array.shape[..], array.ty.scalar()) else { return None };
    let finite = |lane: usize| array.get(lane).map(|number| number.float()).filter(|value| value.is_finite());
    let lanes = array.ty.lanes();
    let summary = array.summary();
    let (png, legend) = if is_colour(output, scalar) {
        let full = if scalar.is_float() { 1.0 } else { scalar.int_range().1 as f64 };
        let channel = |lane| finite(lane).map(|value| (value / full * 255.0).round() as u8);
        let colour = |first| Some([channel(first)?, channel(first + 1)?, channel(first + 2)?]);
        (paint(rows, cols, |element| colour(element * lanes))?, String::new())
    } else {
        let span = (summary.max - summary.min).max(f64::MIN_POSITIVE);
        let colour = |element| finite(element * lanes).map(|value| shade((value - summary.min) / span));
        (paint(rows, cols, colour)?, ramp_legend(array))
    };
    let mut remarks = vec![array.describe()];
    if lanes > 1 && !legend.is_empty() {
        remarks.push("first lane".to_owned());
    }
    if summary.finite < array.lanes() {
        remarks.push("magenta is unwritten or not finite".to_owned());
    }
    let name = escape(&format!("{} of {}", buffer.name, variant.name));
    Some(format!(
        "<figure><figcaption>{name}<span>{}</span></figcaption>\n\
         <img alt=\"{name}\" src=\"data:image/png;base64,{}\">{legend}</figure>\n",
        escape(&remarks.join("; ")),
        STANDARD.encode(png)
    ))
}

fn is_colour(Output { variant, buffer, array }: &Output, scalar: Scalar) -> bool {
    matches!(array.ty.lanes(), 3 | 4)
        && buffer.view.map_or(variant.is_image(buffer) || scalar == Scalar::UChar, |view| view == View::Image)
}

fn paint(rows: usize, cols: usize, colour: impl Fn(usize) -> Option<[u8; 3]>) -> Option<Vec<u8>> {
    let step = rows.max(cols).div_ceil(LONGEST_SIDE);
    let image = RgbImage::from_fn(cols.div_ceil(step) as u32, rows.div_ceil(step) as u32, |x, y| {
        Rgb(colour((y as usize * cols + x as usize) * step).unwrap_or(MISSING))
    });
    let mut png = std::io::Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png).ok()?;
    Some(png.into_inner())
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

fn ramp_legend(array: &Array) -> String {
    let summary = array.summary();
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
