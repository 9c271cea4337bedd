//! The folder of entries. It needs no lock: a file gets its name only once it is whole, is checked
//! when it is read, and may vanish at any time.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::host::Digest;

/// Its number is the version of the layout.
const FOLDER: &str = "programs-1";
/// Each shard keeps to its own share of the limit, so a write looks at few entries.
const SHARDS: u8 = 64;
const SHARD_BYTES: u64 = 8 << 20;

pub struct Store {
    folder: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub programs: usize,
    pub bytes: u64,
    pub limit_bytes: u64,
}

impl Store {
    /// Fails if nothing can be written there.
    pub fn open(parent: &Path) -> io::Result<Self> {
        let folder = parent.join(FOLDER);
        let mut builder = DirBuilder::new();
        // It holds the user's sources, and code that will be run.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder)?;
        tempfile::tempfile_in(&folder)?;
        Ok(Self { folder })
    }

    /// The same, with a warning if nothing more can be kept there. A full one still serves what it holds.
    pub fn examine(parent: &Path) -> Result<Self, Diagnostic> {
        let has_room =
            |store: Self| tempfile::tempfile_in(&store.folder)?.write_all(&[1; 4096]).map(|()| store);
        Self::open(parent).and_then(has_room).map_err(|error| {
            Diagnostic::warning(format!("cannot keep compiled programs in {}: {error}", parent.display()))
                .hint("every start compiles anew; set CLPLAY_CACHE_DIR to a folder that you can write to")
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn entry(&self, key: Digest) -> Entry {
        let shard = format!("{:02}", key.0[0] % SHARDS);
        Entry { folder: self.folder.join(shard).join(key.to_string()) }
    }

    pub fn usage(&self) -> Usage {
        let sizes: Vec<u64> =
            children(&self.folder).flat_map(|shard| children(&shard)).map(|entry| size(&entry)).collect();
        Usage {
            programs: sizes.len(),
            bytes: sizes.iter().sum(),
            limit_bytes: u64::from(SHARDS) * SHARD_BYTES,
        }
    }
}

/// The files of one program. Each holds a header, a body and a checksum.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    folder: PathBuf,
}

impl Entry {
    /// The file that the others belong to, so they cannot push it out.
    pub const PROGRAM: &str = "program";

    pub fn names(&self) -> impl Iterator<Item = String> + use<> {
        let names = children(&self.folder).filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
        // The others are drafts.
        names.filter(|name| !name.starts_with('.'))
    }

    /// A damaged file is removed.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<(T, Vec<u8>)> {
        let path = self.folder.join(name);
        let parsed = self.parse(name, &fs::read(&path).ok()?);
        let _ = match parsed {
            Some(_) => File::open(&self.folder).and_then(|folder| folder.set_modified(SystemTime::now())),
            None => fs::remove_file(path),
        };
        parsed
    }

    fn parse<T: DeserializeOwned>(&self, name: &str, bytes: &[u8]) -> Option<(T, Vec<u8>)> {
        let (contents, checksum) = bytes.split_last_chunk()?;
        if *checksum != self.checksum(name, contents).0 {
            return None;
        }
        let (header, body) = postcard::take_from_bytes(contents).ok()?;
        Some((header, body.to_vec()))
    }

    /// It covers the file's place too, so a file that was moved is as good as damaged.
    fn checksum(&self, name: &str, contents: &[u8]) -> Digest {
        let key = self.folder.file_name().unwrap_or_default().to_string_lossy();
        Digest::of(&(key, name, Digest::of_bytes(contents)))
    }

    pub fn write(&self, name: &str, header: &impl Serialize, body: &[u8]) -> io::Result<()> {
        let mut contents = postcard::to_stdvec(header).map_err(io::Error::other)?;
        contents.extend_from_slice(body);
        contents.extend(self.checksum(name, &contents).0);
        let own = self.make_room_within(name, contents.len() as u64)?;
        self.make_room_around(own);
        write_whole(&self.folder.join(name), &contents)
    }

    pub fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }

    /// Removes its own oldest files until a new one fits into the shard. Gives its size with that file.
    fn make_room_within(&self, name: &str, bytes: u64) -> io::Result<u64> {
        let program = if name == Self::PROGRAM { 0 } else { length(&self.folder.join(Self::PROGRAM)) };
        let mut total = program + bytes;
        if total > SHARD_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let others =
            children(&self.folder).filter(|file| !file.ends_with(name) && !file.ends_with(Self::PROGRAM));
        for file in newest_first(others) {
            match total + length(&file) {
                with_it @ ..=SHARD_BYTES => total = with_it,
                _ => _ = fs::remove_file(file),
            }
        }
        Ok(total)
    }

    /// Removes the other entries of the shard that have gone unused the longest, until `own` bytes fit.
    fn make_room_around(&self, own: u64) {
        let shard = self.folder.parent().unwrap_or(&self.folder);
        let mut total = own;
        for other in newest_first(children(shard).filter(|other| *other != self.folder)) {
            total += size(&other);
            if total > SHARD_BYTES {
                let _ = fs::remove_dir_all(other);
            }
        }
    }
}

/// Nobody sees the file half written, even if the disk fills or this process is killed.
pub(super) fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(contents)?;
    draft.persist(path)?;
    Ok(())
}

/// Nothing, for what is no folder.
pub(super) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path())
}

fn newest_first(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = paths.collect();
    paths.sort_by_cached_key(|path| Reverse(fs::metadata(path).and_then(|own| own.modified()).ok()));
    paths
}

fn length(file: &Path) -> u64 {
    fs::metadata(file).map_or(0, |own| own.len())
}

fn size(entry: &Path) -> u64 {
    children(entry).map(|file| length(&file)).sum()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// All are in one shard.
    fn entry(store: &Store, number: u8) -> Entry {
        store.entry(Digest(std::array::from_fn(|at| if at == 0 { 0 } else { number })))
    }

    #[test]
    fn a_file_that_is_changed_cut_or_moved_is_never_read() {
        let parent = tempfile::tempdir().unwrap();
        let store = Store::open(parent.path()).unwrap();
        let (own, other) = (entry(&store, 1), entry(&store, 2));
        own.write("a", &7u32, b"body").unwrap();
        assert_eq!(own.read("a"), Some((7u32, b"body".to_vec())));

        let whole = fs::read(own.folder.join("a")).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&changed, &whole[..at]] {
                fs::write(own.folder.join("a"), damaged).unwrap();
                assert_eq!((own.read::<u32>("a"), own.names().count()), (None, 0), "{at}");
            }
        }
        for (entry, name) in [(&own, "b"), (&other, "a")] {
            write_whole(&entry.folder.join(name), &whole).unwrap();
            assert_eq!(entry.read::<u32>(name), None);
        }
    }

    #[test]
    fn an_entry_that_outgrows_its_shard_loses_its_oldest_files_but_not_its_program() {
        let parent = tempfile::tempdir().unwrap();
        let store = Store::open(parent.path()).unwrap();
        let (own, third) = (entry(&store, 1), vec![0; SHARD_BYTES as usize / 3 - 100]);
        for (second, name) in (1..).zip([Entry::PROGRAM, "a", "b", "c"]) {
            own.write(name, &(), &third).unwrap();
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(second);
            File::open(own.folder.join(name)).unwrap().set_modified(written).unwrap();
        }
        assert!(own.write("too-large", &(), &third.repeat(3)).is_err());
        let mut left: Vec<String> = own.names().collect();
        left.sort();
        assert_eq!(left, ["b", "c", Entry::PROGRAM]);
    }

    #[test]
    fn a_full_shard_loses_what_has_gone_unused_the_longest() {
        let parent = tempfile::tempdir().unwrap();
        let store = Store::open(parent.path()).unwrap();
        let third = vec![0; SHARD_BYTES as usize / 3 - 100];
        for number in 1..=3 {
            entry(&store, number).write("a", &(), &third).unwrap();
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(number.into());
            File::open(entry(&store, number).folder).unwrap().set_modified(written).unwrap();
        }
        entry(&store, 1).read::<()>("a").unwrap();
        entry(&store, 4).write("a", &(), &third).unwrap();
        let left: Vec<u8> = (1..=4).filter(|&number| entry(&store, number).names().count() > 0).collect();
        assert_eq!((left, store.usage().programs), (vec![1, 3, 4], 3));
        assert!(store.usage().bytes <= SHARD_BYTES);
    }
}
