//! Pictures. Float buffers hold brightness from 0 to 1, and integer buffers the stored levels.

use std::io::{self, Cursor, Write};

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat, ImageReader};

use super::out_of_memory;
use crate::data::{Array, Layout, Scalar, SharedBytes, Summary, Type};
use crate::diagnostic::{Diagnostic, Result};

pub fn read(file: &[u8], wanted: &Type) -> Result<Array> {
    let picture = ImageReader::with_format(Cursor::new(file), ImageFormat::Png).decode();
    let picture = picture.map_err(|error| {
        Diagnostic::input(format!("this is no readable PNG file ({error})")).hint("export it again as PNG")
    })?;
    let (Some(scalar), channels @ 1..=4) = (wanted.scalar(), wanted.lanes()) else {
        return Err(Diagnostic::input(format!("a picture cannot fill {wanted} elements"))
            .hint("use a scalar for grey, or a vector of up to 4 lanes"));
    };
    let deep = picture.color().bytes_per_pixel() > picture.color().channel_count();
    let (stored, bytes): (Scalar, Vec<u8>) = match (scalar.is_float(), deep && scalar.size() > 1) {
        (true, _) => (
            Scalar::Float,
            channels_of(picture.to_rgba32f().as_raw(), picture.to_luma32f().as_raw(), channels),
        ),
        (_, true) => (
            Scalar::UShort,
            channels_of(picture.to_rgba16().as_raw(), picture.to_luma16().as_raw(), channels),
        ),
        _ => (Scalar::UChar, channels_of(picture.to_rgba8().as_raw(), picture.to_luma8().as_raw(), channels)),
    };
    let shape = vec![picture.height() as usize, picture.width() as usize];
    Ok(Array::new(
        Type::Array(Box::new(Type::Scalar(stored)), channels),
        shape,
        SharedBytes::private(&bytes).map_err(out_of_memory)?,
    ))
}

/// Grey; grey and alpha; RGB; or RGBA.
fn channels_of<T: bytemuck::Pod>(rgba: &[T], grey: &[T], channels: usize) -> Vec<u8> {
    let pixels = rgba.chunks_exact(4).zip(grey).map(|(rgba, &grey)| {
        if channels < 3 { [grey, rgba[3], grey, grey] } else { [rgba[0], rgba[1], rgba[2], rgba[3]] }
    });
    let values: Vec<T> = pixels.flat_map(|pixel| pixel.into_iter().take(channels)).collect();
    bytemuck::cast_slice(&values).to_vec()
}

/// An element as RGBA. Values outside the usual range of their type are stretched to fit.
pub fn pixel(array: &Array, layout: &Layout, summary: &Summary, element: usize) -> Option<[u8; 4]> {
    let (lanes, scalar) = (layout.lanes(), layout.scalar(0));
    let full = if scalar.is_float() && summary.max <= 1.001 { 1.0 } else { 255.0 };
    let (black, white) = if summary.min >= 0.0 && summary.max <= full * 1.001 {
        (0.0, full)
    } else {
        (summary.min, summary.max)
    };
    let level = |lane: usize| {
        Some(((array.get(element * lanes + lane)?.float() - black) / (white - black) * 255.0).round() as u8)
    };
    Some(match lanes {
        1 | 2 => [level(0)?, level(0)?, level(0)?, 255],
        _ => [level(0)?, level(1)?, level(2)?, if lanes == 4 { level(3)? } else { 255 }],
    })
}

pub fn write(array: &Array, out: &mut dyn Write) -> io::Result<()> {
    let [.., _, width] = array.shape[..] else {
        return Err(io::Error::other("a picture needs a 2-D buffer: declare it as `arg NAME[rows, cols]`"));
    };
    let side = |size: usize| u32::try_from(size).map_err(io::Error::other);
    let pixels: Vec<u8> = (0..array.len())
        .flat_map(|element| pixel(array, &array.layout, array.summary(), element).unwrap_or([0; 4]))
        .collect();
    PngEncoder::new(out)
        .write_image(&pixels, side(width)?, side(array.len() / width)?, ExtendedColorType::Rgba8)
        .map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Block;

    #[test]
    fn levels_survive_a_round_trip_and_floats_are_scaled() {
        let (rgba, lanes) = (Type::of(Scalar::UChar, 4), Block::Int(vec![255, 0, 51, 255, 1, 2, 3, 4]));
        let mut saved = Vec::new();
        write(&Array::from_block(rgba.clone(), vec![1, 2], &lanes).unwrap(), &mut saved).unwrap();
        assert_eq!(read(&saved, &rgba).unwrap().read(0, 8), lanes);
        assert_eq!(
            read(&saved, &Type::of(Scalar::Float, 3)).unwrap().read(0, 3).into_floats(),
            [1.0, 0.0, 0.2f32.into()]
        );
    }
}
