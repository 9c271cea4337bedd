//! Writing a file so that it is never seen, or left, half written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::folder_of;
use crate::diagnostic::{Diagnostic, Result};

/// What [`write_file`] does where a file already is.
#[derive(Clone, Copy)]
pub enum Existing<'a> {
    Replace,
    Keep,
    /// Replace it only if it still has these bytes.
    ReplaceIfStill(&'a [u8]),
}

pub fn write_file(
    path: &Path,
    existing: Existing,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_through_draft(path, existing, write).map_err(|error| {
        let hint = match error.kind() {
            io::ErrorKind::NotFound => "create its folder first",
            _ => "nothing was changed",
        };
        Diagnostic::input(format!("cannot write {}: {error}", path.display())).hint(hint)
    })
}

fn write_through_draft(
    path: &Path,
    existing: Existing,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // Through a symlink, so that the link stays one.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    match fs::metadata(&target) {
        Ok(_) if matches!(existing, Existing::Keep) => return Err(io::Error::other("it already exists")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        // A device or a pipe, such as /dev/stdout, must not be replaced.
        Ok(old) if !old.is_file() => return write(&mut File::options().write(true).open(&target)?),
        _ => {}
    }
    // Opened and written as a plain file, so that an error does not name the draft.
    let mut builder = tempfile::Builder::new();
    let draft = builder.prefix(".clplay-").make_in(folder_of(&target), |path| File::create_new(path))?;
    let mut out = BufWriter::new(draft.as_file());
    write(&mut out)?;
    out.flush()?;
    drop(out);
    if let Ok(old) = fs::metadata(&target) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    if let Existing::ReplaceIfStill(bytes) = existing {
        draft.as_file().sync_all()?;
        if fs::read(&target)? != bytes {
            return Err(io::Error::other("it was saved again in the meantime"));
        }
    }
    match existing {
        Existing::Keep => draft.persist_noclobber(&target)?,
        _ => draft.persist(&target)?,
    };
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_save_and_a_file_to_keep_are_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("k.cl");
        fs::write(&path, "newer").unwrap();
        for existing in [Existing::Keep, Existing::ReplaceIfStill(b"older")] {
            assert!(write_file(&path, existing, |out| out.write_all(b"ours")).is_err());
        }
        assert_eq!(
            (fs::read(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()),
            (b"newer".to_vec(), 1)
        );
        write_file(&path, Existing::ReplaceIfStill(b"newer"), |out| out.write_all(b"ours")).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"ours");
    }
}
