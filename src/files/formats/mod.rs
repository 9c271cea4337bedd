//! Data files, in and out: `.npy`, `.npz`, `.csv`, `.txt`, `.bin` and `.png`.

mod columns;
mod npy;
mod npz;
mod png;
mod table;

use std::io::{self, Write};
use std::path::Path;

use super::DataFolder;
use crate::data::{Array, Scalar, SharedBytes, Type};
use crate::diagnostic::{Diagnostic, Result};

pub use columns::columns_for;
pub use png::pixel;

fn extension(path: &Path) -> String {
    path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).unwrap_or_default()
}

pub fn out_of_memory(error: io::Error) -> Diagnostic {
    Diagnostic::input(format!("there is no memory for its values: {error}"))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Npy,
    Npz,
    Table,
    Png,
    Raw,
}

impl Format {
    fn of(file: &str) -> Option<Self> {
        match extension(Path::new(file)).as_str() {
            "npy" => Some(Self::Npy),
            "npz" => Some(Self::Npz),
            "csv" | "txt" | "tsv" => Some(Self::Table),
            "png" => Some(Self::Png),
            "bin" | "raw" => Some(Self::Raw),
            _ => None,
        }
    }
}

pub fn has_data_extension(file: &str) -> bool {
    Format::of(file).is_some()
}

/// The values of a file, or of one `array` in it, in the file's own shape. `wanted` is the type they are
/// meant for, which tells how to store a table, how to read raw bytes and which of a picture's channels to keep.
/// The warning tells of a shape that is in doubt.
pub fn read(
    folder: &DataFolder,
    file: &str,
    array: Option<&str>,
    wanted: &Type,
) -> Result<(Array, Option<Diagnostic>)> {
    let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
    let format = Format::of(file).ok_or_else(|| {
        Diagnostic::input(format!("cannot tell the format of {name}")).hint(
            "data files end in .npy, .npz, .csv, .txt, .bin or .png; text(\"…\") takes the bytes of any file",
        )
    })?;
    if let Some(array) = array.filter(|_| format != Format::Npz) {
        return Err(Diagnostic::input(format!("{name} is no .npz archive, so it has no array `{array}`"))
            .hint("leave the name out"));
    }
    let sure = |array| (array, None);
    let (array, warning) = match format {
        Format::Npy => npy::read(&folder.read(file)?).map(sure),
        Format::Npz => npz::read(folder.open(file)?, array).map(sure),
        Format::Table => table::read(&mut *folder.open(file)?, wanted),
        Format::Png => png::read(&folder.read(file)?, wanted).map(sure),
        Format::Raw => raw(&folder.read(file)?, wanted).map(sure),
    }
    .map_err(|error| error.about(&name))?;
    Ok((array, warning.map(|warning| warning.about(&name))))
}

/// Any number of `char` or `uchar` values.
pub fn bytes(bytes: &[u8], scalar: Scalar) -> Result<Array> {
    let copy = SharedBytes::private(bytes).map_err(out_of_memory)?;
    Ok(Array::new(Type::Scalar(scalar), vec![bytes.len()], copy))
}

fn raw(bytes: &[u8], ty: &Type) -> Result<Array> {
    if bytes.is_empty() || !bytes.len().is_multiple_of(ty.size()) {
        let message = format!(
            "its {} bytes are no whole number of {ty} elements, which take {} bytes each",
            bytes.len(),
            ty.size()
        );
        return Err(Diagnostic::input(message)
            .hint("a .bin file holds elements as the device lays them out, padding included"));
    }
    Ok(Array::new(
        ty.clone(),
        vec![bytes.len() / ty.size()],
        SharedBytes::private(bytes).map_err(out_of_memory)?,
    ))
}

/// Writes `array` in the format that `path` ends in.
pub fn write(path: &Path, array: &Array, out: &mut dyn Write) -> io::Result<()> {
    match extension(path).as_str() {
        "npy" => npy::write(array, out),
        "csv" => table::write(array, out),
        "png" => png::write(array, out),
        _ => Err(io::Error::other("the name must end in .npy, .csv or .png")),
    }
}
