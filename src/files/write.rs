//! Writing a file so that it is never seen, or left, half written.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::folder_of;
use super::in_place::{self, changed_meanwhile, unchanged};
use crate::diagnostic::Result;

/// What [`write_file`] does where a file already is.
#[derive(Clone, Copy)]
pub enum Existing {
    Replace,
    Keep,
}

pub fn write_file(
    path: &Path,
    existing: Existing,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_through_draft(&through_links(path), existing, write).map_err(|error| unchanged(path, error))
}

/// Changes one of the user's own files, if it still has the `old` bytes. It keeps its owner, its
/// permissions and all its names.
pub fn edit_file(path: &Path, old: &[u8], new: &[u8]) -> Result<()> {
    match edit_through_draft(&through_links(path), old, new) {
        Ok(true) => Ok(()),
        Ok(false) => in_place::replace(path, old, new),
        Err(error) => Err(unchanged(path, error)),
    }
}

/// So that a symlink stays one.
fn through_links(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn read_only() -> io::Error {
    io::Error::other("it is read-only")
}

fn write_through_draft(
    target: &Path,
    existing: Existing,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let old = fs::metadata(target).ok();
    match &old {
        Some(_) if matches!(existing, Existing::Keep) => return Err(io::Error::other("it already exists")),
        Some(old) if old.permissions().readonly() => return Err(read_only()),
        // A device or a pipe, such as /dev/stdout, must not be replaced.
        Some(old) if !old.is_file() => return write(&mut File::options().write(true).open(target)?),
        _ => {}
    }
    let draft = Draft::new(folder_of(target))?;
    if let Some(old) = &old {
        // An output may change its owner where we cannot give it the old one.
        let _ = give_owner(&draft.file, old);
        draft.file.set_permissions(old.permissions())?;
    }
    let mut out = BufWriter::new(&draft.file);
    write(&mut out)?;
    out.flush()?;
    drop(out);
    match existing {
        Existing::Keep => Ok(draft.into_name()?.persist_noclobber(target)?),
        Existing::Replace => Ok(draft.into_name()?.persist(target)?),
    }
}

/// False if no new file could stand for this one in every way.
fn edit_through_draft(target: &Path, old: &[u8], new: &[u8]) -> io::Result<bool> {
    let metadata = fs::metadata(target)?;
    if metadata.permissions().readonly() {
        return Err(read_only());
    }
    // A rename asks only for the right to write to the folder.
    let file = File::options().write(true).open(target)?;
    let Ok(mut draft) = Draft::new(folder_of(target)) else { return Ok(false) };
    // A draft gets attributes from a folder that has a default access list.
    let is_plain = !has_other_names(&metadata) && !has_attributes(&file) && !has_attributes(&draft.file);
    if !is_plain || give_owner(&draft.file, &metadata).is_err() {
        return Ok(false);
    }
    draft.file.set_permissions(metadata.permissions())?;
    draft.file.write_all(new)?;
    draft.file.sync_all()?;
    let name = draft.into_name()?;
    if fs::read(target)? != old {
        return Err(changed_meanwhile());
    }
    match name.persist(target) {
        // A file that is mounted into a container cannot be replaced.
        Err(failure) if failure.error.kind() == io::ErrorKind::ResourceBusy => Ok(false),
        persisted => Ok(persisted.map(|()| true)?),
    }
}

#[cfg(unix)]
fn give_owner(file: &File, like: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(file, Some(like.uid()), Some(like.gid()))
}

#[cfg(not(unix))]
fn give_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

/// It cannot be told here.
#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    true
}

/// Extended ones, which hold access lists too.
#[cfg(target_os = "linux")]
fn has_attributes(file: &File) -> bool {
    // SAFETY: the file is open, and with a size of zero nothing is written to the list.
    unsafe { libc::flistxattr(std::os::fd::AsRawFd::as_raw_fd(file), std::ptr::null_mut(), 0) > 0 }
}

/// It cannot be told here.
#[cfg(not(target_os = "linux"))]
fn has_attributes(_: &File) -> bool {
    true
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn a_newer_save_and_a_file_to_keep_are_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("k.cl");
        fs::write(&path, "newer").unwrap();
        assert!(write_file(&path, Existing::Keep, |out| out.write_all(b"ours")).is_err());
        assert!(edit_file(&path, b"older", b"ours").unwrap_err().message.contains("saved again"));
        fs::hard_link(&path, folder.path().join("other.cl")).unwrap();
        assert!(edit_file(&path, b"older", b"ours").unwrap_err().message.contains("saved again"));
        assert_eq!(fs::read(&path).unwrap(), b"newer");
        assert_eq!(names(folder.path()), ["k.cl", "other.cl"]);
    }

    #[test]
    fn an_edit_keeps_the_owner_the_mode_and_every_name() {
        let folder = tempfile::tempdir().unwrap();
        let [real, link, other] = ["real.cl", "link.cl", "other.cl"].map(|name| folder.path().join(name));
        fs::write(&real, "first").unwrap();
        symlink("real.cl", &link).unwrap();
        // Only root can give a file away.
        let _ = chown(&real, Some(1234), Some(5678));
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        let rights = || fs::metadata(&real).map(|own| (own.uid(), own.gid(), own.mode())).unwrap();
        let before = rights();

        edit_file(&link, b"first", b"second").unwrap();
        assert_eq!((fs::read(&real).unwrap(), rights()), (b"second".to_vec(), before));
        fs::hard_link(&real, &other).unwrap();
        for (old, new) in [("second", "a longer third"), ("a longer third", "4th")] {
            edit_file(&link, old.as_bytes(), new.as_bytes()).unwrap();
            assert_eq!((fs::read(&other).unwrap(), rights()), (new.into(), before));
        }
        assert!(link.is_symlink());
        assert_eq!(names(folder.path()), ["link.cl", "other.cl", "real.cl"]);
    }

    #[test]
    fn a_write_that_fails_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        fs::write(&path, "old").unwrap();
        let fail =
            |out: &mut dyn Write| out.write_all(&[0; 1 << 16]).and(Err(io::ErrorKind::StorageFull.into()));
        assert_eq!(
            write_file(&path, Existing::Replace, fail).unwrap_err().hint.unwrap(),
            "nothing was changed"
        );
        assert_eq!(
            (fs::read(&path).unwrap(), names(folder.path())),
            (b"old".to_vec(), vec!["out.csv".into()])
        );
    }
}
