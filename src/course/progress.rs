//! The progress file. The answers are the truth: it only spares judging them again, and remembers the
//! course and the hints.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{backup, versioned};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing, config};
use crate::text;

pub const FILE: &str = "clplay-progress.toml";
const LOCK: &str = ".clplay-lock";
const FORMAT: u32 = 1;
const LARGEST_FILE: u64 = 16 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Progress {
    format: u32,
    /// The teacher's folder; `None` for the built-in course.
    pub course: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    exercises: BTreeMap<String, Record>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// How many have been shown.
    pub hints: usize,
    /// The digest of the answer that was last judged, and whether it passed.
    pub judged: Option<String>,
    pub passed: bool,
}

pub enum Stored {
    Missing,
    Whole(Progress),
    Damaged { bytes: Vec<u8>, cause: Diagnostic },
}

impl Stored {
    /// A file from a newer clplay is an error, and is never written to.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(Self::Missing);
        }
        let (name, bytes) = (path.display().to_string(), files::read_file(&path, LARGEST_FILE)?);
        let text = text::decode(&bytes);
        versioned::refuse_newer(&name, &text, FORMAT)?;
        Ok(match config::parse_toml(&name, &text) {
            Ok(progress) => Self::Whole(progress),
            Err(error) => Self::Damaged {
                bytes,
                cause: Diagnostic::input(format!("{name} is damaged")).aside(error.message),
            },
        })
    }
}

impl Progress {
    pub fn new() -> Self {
        Self { format: FORMAT, course: None, exercises: BTreeMap::new() }
    }

    pub fn record(&self, exercise: &str) -> Record {
        self.exercises.get(exercise).cloned().unwrap_or_default()
    }

    pub fn record_mut(&mut self, exercise: &str) -> &mut Record {
        self.exercises.entry(exercise.to_owned()).or_default()
    }

    /// Makes the change here and in the file, and takes in what another clplay has written there.
    /// Returns the copy that was kept of the file, if it was damaged.
    pub fn update(&mut self, folder: &Path, change: impl Fn(&mut Self)) -> Result<Option<PathBuf>> {
        change(self);
        let (path, mut copy) = (folder.join(FILE), None);
        let _lock = lock(folder)?;
        match Stored::read(folder)? {
            Stored::Missing => {}
            Stored::Damaged { bytes, .. } => copy = Some(backup::keep_copy(&path, &bytes)?),
            Stored::Whole(stored) => {
                *self = stored;
                change(self);
            }
        }
        let text = toml::to_string(self).map_err(std::io::Error::other);
        files::write_file(&path, Existing::Replace, |out| out.write_all(text?.as_bytes()))?;
        Ok(copy)
    }
}

/// The system lets go of it when the process ends, however that is.
fn lock(folder: &Path) -> Result<File> {
    let file = File::options().append(true).create(true).open(folder.join(LOCK));
    file.and_then(|file| file.lock().map(|()| file)).map_err(|error| {
        Diagnostic::input(format!("cannot keep the progress in {}: {error}", folder.display()))
            .hint("name a folder that you can write to")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_writers_keep_each_others_changes_and_the_first_format_stays() {
        let folder = tempfile::tempdir().unwrap();
        let (mut one, mut other) = (Progress::new(), Progress::new());
        one.update(folder.path(), |progress| progress.record_mut("a").hints = 2).unwrap();
        let passed = Record { hints: 0, judged: Some("00ff".into()), passed: true };
        other.update(folder.path(), |progress| *progress.record_mut("b") = passed.clone()).unwrap();
        assert_eq!(
            std::fs::read_to_string(folder.path().join(FILE)).unwrap(),
            "format = 1\n\n[exercises.a]\nhints = 2\npassed = false\n\n\
             [exercises.b]\nhints = 0\njudged = \"00ff\"\npassed = true\n"
        );
    }
}
