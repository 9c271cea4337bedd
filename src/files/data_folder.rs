//! Where the data files of one source come from.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use super::read::open_file;
use super::{read_file, stamp};
use crate::diagnostic::Result;
use crate::host;

pub trait Stream: Read + Seek {}

impl<T: Read + Seek> Stream for T {}

#[derive(Debug, Default)]
pub struct DataFolder {
    pub path: PathBuf,
    /// The files that were different at the source's revision, each with a hash of its bytes.
    replaced: BTreeMap<PathBuf, (Vec<u8>, u64)>,
}

impl DataFolder {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), replaced: BTreeMap::new() }
    }

    pub fn largest_file() -> u64 {
        host::memory_bytes() / 4
    }

    /// A file that is the same on disk stays there, so that both revisions share one input.
    pub fn replace(&mut self, path: PathBuf, bytes: Vec<u8>) {
        if !read_file(&path, Self::largest_file()).is_ok_and(|on_disk| on_disk == bytes) {
            let mut hasher = DefaultHasher::new();
            (&path, &bytes).hash(&mut hasher);
            self.replaced.insert(path, (bytes, hasher.finish()));
        }
    }

    pub fn replaced(&self) -> impl Iterator<Item = &Path> {
        self.replaced.keys().map(PathBuf::as_path)
    }

    /// Changes when the file does.
    pub fn stamp(&self, name: &str) -> u64 {
        let path = self.path.join(name);
        self.replaced.get(&path).map_or_else(|| stamp(&path), |(_, hash)| *hash)
    }

    pub fn open(&self, name: &str) -> Result<Box<dyn Stream + '_>> {
        let path = self.path.join(name);
        Ok(match self.replaced.get(&path) {
            Some((bytes, _)) => Box::new(Cursor::new(bytes)),
            None => Box::new(open_file(&path, Self::largest_file())?),
        })
    }

    pub fn read(&self, name: &str) -> Result<Cow<'_, [u8]>> {
        let path = self.path.join(name);
        match self.replaced.get(&path) {
            Some((bytes, _)) => Ok(bytes.into()),
            None => read_file(&path, Self::largest_file()).map(Cow::from),
        }
    }
}
