//! Tells whether files have changed since they were read.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::files;

/// A network drive's times can be too coarse to tell two saves apart, so files up to this size are read.
const HASHED_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    metadata: u64,
    contents: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let (metadata, mut hasher) = (files::stamp(path), DefaultHasher::new());
        if path.exists() {
            files::read_file(path, HASHED_BYTES).ok().hash(&mut hasher);
        }
        Self { metadata, contents: hasher.finish() }
    }
}

/// Files, with the stamps that they had before they were read.
#[derive(Clone, Debug, Default)]
pub struct Stamps(BTreeMap<PathBuf, Stamp>);

impl Stamps {
    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn set(&mut self, path: PathBuf, stamp: Stamp) {
        self.0.insert(path, stamp);
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn changed(&self) -> Vec<PathBuf> {
        self.0.iter().filter(|(path, old)| Stamp::of(path) != **old).map(|(path, _)| path.clone()).collect()
    }

    /// A cheap look, which reads no file.
    pub fn seem_changed(&self) -> bool {
        self.0.iter().any(|(path, old)| files::stamp(path) != old.metadata)
    }
}
