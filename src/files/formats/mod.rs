//! Data files, in and out: `.npy`, `.csv`, `.txt`, `.bin` and `.png`.

mod cell;
mod npy;
mod png;
mod table;

use std::io::{self, Write};
use std::path::Path;

use super::DataFolder;
use crate::data::{Array, SharedBytes, Type};
use crate::diagnostic::{Diagnostic, Result};

pub use png::pixel;

fn extension(path: &Path) -> String {
    path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).unwrap_or_default()
}

fn out_of_memory(error: io::Error) -> Diagnostic {
    Diagnostic::input(format!("there is no memory for its values: {error}"))
}

/// The values of a file, in the file's own type and shape. `wanted` is the type they are meant for,
/// which tells how to read raw bytes and which of a picture's channels to keep.
pub fn read(folder: &DataFolder, file: &str, wanted: &Type) -> Result<Array> {
    let path = Path::new(file);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let parse: fn(&[u8], &Type) -> Result<Array> = match extension(path).as_str() {
        "npy" => |bytes, _| npy::read(bytes),
        "csv" | "txt" | "tsv" => |bytes, _| table::read(&crate::text::decode(bytes)),
        "png" => png::read,
        "bin" | "raw" => raw,
        _ => {
            return Err(Diagnostic::input(format!("cannot tell the format of {name}"))
                .hint("data files end in .npy, .csv, .txt, .bin or .png"));
        }
    };
    let bytes = folder.read(file)?;
    parse(&bytes, wanted).map_err(|error| error.about(&name))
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
