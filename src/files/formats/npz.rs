//! NumPy's `.npz` files: zip archives of `.npy` files.

use std::io::{Read, Seek};

use zip::ZipArchive;

use super::npy;
use crate::data::Array;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{DataFolder, read_stream, too_large};
use crate::text::human;

/// The array of this name. A lone one needs none.
pub fn read(file: impl Read + Seek, name: Option<&str>) -> Result<Array> {
    let unreadable = |error| {
        Diagnostic::input(format!("this is no readable .npz file ({error})"))
            .hint("write it with numpy.savez or numpy.savez_compressed")
    };
    let mut archive = ZipArchive::new(file).map_err(unreadable)?;
    let members = archive.file_names().collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    // macOS adds a folder of its own to the archives that it makes.
    let own = members.iter().filter(|member| !member.starts_with("__MACOSX/"));
    let names: Vec<&str> = own.filter_map(|member| member.strip_suffix(".npy")).collect();
    let name = choose(&names, name)?.to_owned();
    let member = archive.by_name(&format!("{name}.npy")).map_err(unreadable)?;
    let (shown, limit) = (format!("the array `{name}`"), DataFolder::largest_file());
    if member.size() > limit {
        return Err(too_large(&shown, limit));
    }
    let bytes = read_stream(member, &shown, limit).map_err(|error| error.hint("save the archive again"))?;
    npy::read(&bytes).map_err(|error| error.about(shown))
}

fn choose<'a>(names: &[&'a str], wanted: Option<&str>) -> Result<&'a str> {
    let listed = || human::join(names.iter().map(|name| format!("`{name}`")), ", ");
    match (names, wanted) {
        ([], _) => Err(Diagnostic::input("it holds no arrays").hint("write it with numpy.savez")),
        ([only], None) => Ok(only),
        ([first, ..], None) => Err(Diagnostic::input(format!("it holds several arrays: {}", listed()))
            .hint(format!("name one, as in file(\"…\", \"{first}\")"))),
        (_, Some(wanted)) => {
            let find = |wanted: &str| names.iter().copied().find(|name| *name == wanted);
            find(wanted).or_else(|| find(wanted.strip_suffix(".npy")?)).ok_or_else(|| {
                Diagnostic::input(format!("it has no array `{wanted}`, only {}", listed()))
                    .suggest(wanted, names.iter().copied())
            })
        }
    }
}
