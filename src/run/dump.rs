//! `--dump`: a variant's buffers as `.npy` files.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::files::formats;
use crate::files::{self, Existing};
use crate::results::VariantResult;

/// A variant's name as one part of a path.
pub fn file_name(variant: &str) -> String {
    variant.replace(|c: char| c == '/' || c == '\\' || (cfg!(windows) && ":*?\"<>|".contains(c)), "_")
}

pub fn write(folder: &Path, result: &VariantResult) -> Result<()> {
    if result.buffers.is_empty() {
        return Ok(());
    }
    let folder = folder.join(file_name(&result.name));
    std::fs::create_dir_all(&folder).map_err(|error| {
        Diagnostic::input(format!("cannot create {}: {error}", folder.display()))
            .hint("give --dump a folder that you can write to")
    })?;
    for buffer in &result.buffers {
        let wanted = buffer.wanted.as_ref().map(|wanted| &wanted.values);
        for (ending, array) in [("npy", buffer.after.as_ref()), ("want.npy", wanted)] {
            let Some(array) = array else { continue };
            let path = folder.join(format!("{}.{ending}", buffer.name));
            files::write_file(&path, Existing::Replace, |out| formats::write(&path, array, out))?;
        }
    }
    Ok(())
}
