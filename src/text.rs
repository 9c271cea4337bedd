//! Reading and writing the user's files, in whatever encoding their editor chose.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::diagnostic::{Diagnostic, Result};
use crate::human;

/// Reads a whole file of at most `limit` bytes.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let shown = path.display().to_string();
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => {
            Diagnostic::input(format!("there is no file {shown}")).hint(hint_for_missing(path))
        }
        _ => Diagnostic::input(format!("cannot read {shown}: {error}")).hint("check its permissions"),
    };
    // Opening a named pipe would wait for ever.
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Diagnostic::input(format!("{shown} is not a file"))
            .hint("name a file; `clplay test` takes folders and `clplay run -` a pipe"));
    }
    if metadata.len() > limit {
        return Err(too_large(&shown, limit));
    }
    read_stream(File::open(path).map_err(unreadable)?, &shown, limit)
}

pub fn read_stream(stream: impl Read, name: &str, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Diagnostic::input(format!("cannot read {name}: {error}")))?;
    if bytes.len() as u64 > limit { Err(too_large(name, limit)) } else { Ok(bytes) }
}

pub fn too_large(name: &str, limit: u64) -> Diagnostic {
    Diagnostic::input(format!("{name} is larger than the limit of {}", human::bytes(limit)))
        .hint("use a smaller file; tables of numbers belong in `arg NAME = file(\"…\")`")
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The `.cl` files under a folder, in order. Hidden folders and links to folders are passed over.
pub fn kernel_files(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    let files_of = |entry: &fs::DirEntry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => kernel_files(&entry.path()),
        _ => Some(entry.path())
            .into_iter()
            .filter(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cl")))
            .collect(),
    };
    entries.iter().flat_map(files_of).collect()
}

fn hint_for_missing(path: &Path) -> String {
    let entries = fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
    let names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    match human::nearest(
        &path.file_name().unwrap_or_default().to_string_lossy(),
        names.iter().map(String::as_str),
    ) {
        Some(near) => format!("did you mean {}?", path.with_file_name(near).display()),
        None => "check the path".to_owned(),
    }
}

/// What [`write_file`] does where a file already is.
#[derive(Clone, Copy)]
pub enum Existing<'a> {
    Replace,
    Keep,
    /// Replace it only if it still has these bytes.
    ReplaceIfStill(&'a [u8]),
}

/// Writes a file so that it is never seen, or left, half written.
pub fn write_file(
    path: &Path,
    existing: Existing,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        // Through a symlink, so that the link stays one.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut builder = tempfile::Builder::new();
        match fs::metadata(&target) {
            Ok(_) if matches!(existing, Existing::Keep) => return Err(io::Error::other("it already exists")),
            Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            // A device or a pipe, such as /dev/stdout, must not be replaced.
            Ok(old) if !old.is_file() => return write(&mut File::options().write(true).open(&target)?),
            #[cfg(unix)]
            _ => builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666)),
            #[cfg(not(unix))]
            _ => &mut builder,
        };
        let mut draft = builder.prefix(".clplay-").tempfile_in(folder_of(&target))?;
        let mut out = BufWriter::new(&mut draft);
        write(&mut out).and_then(|()| out.flush())?;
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
        let persisted = if matches!(existing, Existing::Keep) {
            draft.persist_noclobber(&target)
        } else {
            draft.persist(&target)
        };
        persisted.map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| {
        let hint = if error.kind() == io::ErrorKind::NotFound {
            "create its folder first"
        } else {
            "nothing was changed"
        };
        let cause = error.to_string();
        Diagnostic::input(format!(
            "cannot write {}: {}",
            path.display(),
            cause.split(" at path ").next().unwrap_or(&cause)
        ))
        .hint(hint)
    })
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        // UTF-16 without a mark shows in the zero half of each ASCII character.
        let head = &bytes[..bytes.len().min(512)];
        let mostly_zero = |half: usize| {
            head.iter().skip(half).step_by(2).filter(|&&byte| byte == 0).count() * 4 > head.len()
        };
        Self(match encoding_rs::Encoding::for_bom(bytes) {
            Some((marked, _)) => marked,
            None if mostly_zero(1) => UTF_16LE,
            None if mostly_zero(0) => UTF_16BE,
            None if std::str::from_utf8(bytes).is_ok() => UTF_8,
            None => WINDOWS_1252,
        })
    }

    /// Keeps the byte-order mark and the line ends, so that [`Self::encode`] can undo it.
    pub fn decode(self, bytes: &[u8]) -> String {
        self.0.decode_without_bom_handling(bytes).0.into_owned()
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self.0 {
            encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding => encoding.encode(text).0.into_owned(),
        }
    }
}

/// Clean UTF-8 with `\n` line ends. The fence of a block copied from Markdown becomes a blank line.
pub fn decode(bytes: &[u8]) -> String {
    let text = Encoding::of(bytes).decode(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let is_fence = |line: &str| {
        line.trim()
            .strip_prefix("```")
            .is_some_and(|tag| tag.chars().all(|c| c.is_alphanumeric() || c == '+'))
    };
    text.split_inclusive('\n').map(|line| if is_fence(line) { "\n" } else { line }).collect()
}

/// "an int", but "a uint".
pub fn with_article(type_name: impl std::fmt::Display) -> String {
    let name = type_name.to_string();
    let starts_with_vowel = name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']);
    format!("{} {name}", if starts_with_vowel { "an" } else { "a" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_decodes_to_the_same_text_and_back_to_the_same_bytes() {
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
        let files = [
            b"\xef\xbb\xbfcaf\xc3\xa9\r\n".to_vec(),
            b"caf\xe9\r".to_vec(),
            utf16("\u{feff}café\r\n", u16::to_be_bytes),
            utf16("café\n", u16::to_le_bytes),
        ];
        for bytes in files {
            let encoding = Encoding::of(&bytes);
            assert_eq!(
                (decode(&bytes).as_str(), &encoding.encode(&encoding.decode(&bytes))),
                ("café\n", &bytes)
            );
        }
    }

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
