//! Changes a file's bytes where a new file could not take its place: it has other names, an owner that
//! we cannot give, or an access list.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::folder_of;
use crate::diagnostic::{Diagnostic, Result};

/// A file, or in tests one on a disk that fills up.
trait Storage: Write + Seek {
    fn cut_and_sync(&mut self, len: usize) -> io::Result<()>;
}

impl Storage for File {
    fn cut_and_sync(&mut self, len: usize) -> io::Result<()> {
        self.set_len(len as u64)?;
        self.sync_all()
    }
}

pub fn changed_meanwhile() -> io::Error {
    io::Error::other("it was saved again in the meantime")
}

pub fn unchanged(path: &Path, error: io::Error) -> Diagnostic {
    // What Windows says of a file that a spreadsheet has open.
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let hint = match error.kind() {
        io::ErrorKind::NotFound if !folder_of(path).exists() => "create its folder first",
        _ if cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION)) => {
            "nothing was changed; close any program that has it open"
        }
        _ => "nothing was changed",
    };
    Diagnostic::input(format!("cannot write {}: {error}", path.display())).hint(hint)
}

/// A copy of the `old` bytes stands by until the file is whole, in case the machine stops.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> Result<()> {
    let prepare = || {
        let mut file = File::options().read(true).write(true).open(path)?;
        let mut builder = tempfile::Builder::new();
        let builder = builder.prefix(".clplay-").suffix(".old");
        let mut copy = builder.tempfile_in(folder_of(path)).or_else(|_| builder.tempfile())?;
        copy.as_file_mut().write_all(old)?;
        copy.as_file().sync_all()?;
        let mut now = Vec::new();
        file.read_to_end(&mut now)?;
        if now == old { Ok((file, copy)) } else { Err(changed_meanwhile()) }
    };
    let (mut file, mut copy) = prepare().map_err(|error| unchanged(path, error))?;
    let Err(error) = overwrite(&mut file, old.len(), new) else { return Ok(()) };
    if overwrite(&mut file, old.len(), old).is_ok() || std::fs::read(path).is_ok_and(|now| now == old) {
        return Err(unchanged(path, error));
    }
    copy.disable_cleanup(true);
    Err(unchanged(path, error)
        .hint(format!("it may be damaged; its old text is in {}", copy.path().display())))
}

/// What lies past the old end goes first, so that a full disk shows before any old byte is lost.
fn overwrite(file: &mut impl Storage, old_len: usize, new: &[u8]) -> io::Result<()> {
    let (head, tail) = new.split_at(old_len.min(new.len()));
    file.seek(SeekFrom::Start(head.len() as u64))?;
    file.write_all(tail)?;
    file.cut_and_sync(old_len.max(new.len()))?;
    file.rewind()?;
    file.write_all(head)?;
    file.cut_and_sync(new.len())
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    /// It has room for as many bytes as its slice.
    struct SmallDisk<'a> {
        bytes: Cursor<&'a mut [u8]>,
        len: usize,
    }

    impl Write for SmallDisk<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let written = self.bytes.write(bytes)?;
            self.len = self.len.max(self.bytes.position() as usize);
            Ok(written)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    impl Seek for SmallDisk<'_> {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.bytes.seek(to)
        }
    }

    impl Storage for SmallDisk<'_> {
        fn cut_and_sync(&mut self, len: usize) -> io::Result<()> {
            self.len = len;
            Ok(())
        }
    }

    #[test]
    fn a_full_disk_costs_no_old_byte() {
        for (new, fits) in [("a", true), ("abc", true), ("abcde", true), ("abcdef", false)] {
            let mut room = *b"old..";
            let mut disk = SmallDisk { bytes: Cursor::new(&mut room), len: 3 };
            assert_eq!(overwrite(&mut disk, 3, new.as_bytes()).is_ok(), fits);
            if !fits {
                assert_eq!(&disk.bytes.get_ref()[..3], b"old");
                overwrite(&mut disk, 3, b"old").unwrap();
            }
            assert_eq!(&disk.bytes.get_ref()[..disk.len], if fits { new } else { "old" }.as_bytes());
        }
    }
}
