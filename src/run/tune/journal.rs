//! The file in which a tune records each result as it comes, and from which it resumes.
//!
//! It has one JSON object on each line, and only ever grows. So a kill can damage no more than its last line.

use std::collections::{HashMap, HashSet};
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::domain::Domain;
use crate::device::protocol::Clock;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, DataFolder};
use crate::host::Digest;
use crate::results::tuning::Fate;
use crate::run::RunOptions;
use crate::search::Point;
use crate::source::Code;

const VERSION: u64 = 1;
const LARGEST: u64 = 1 << 30;
/// A point that was under way when so many tunes died is taken for the cause.
const MOST_STARTS: usize = 3;

/// What has become of one point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    #[serde(flatten, with = "StoredPoint")]
    pub point: Point,
    pub fate: Fate,
    /// Its time, or for one that was cut short, how long it had run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ns: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// If the machine is to blame, the point has no fate yet.
    #[serde(skip)]
    pub machine_fault: Option<Diagnostic>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Point")]
struct StoredPoint {
    #[serde(rename = "space")]
    grid: usize,
    picks: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Started(#[serde(with = "StoredPoint")] Point);

/// The first line: all that the results depend on, but for other files.
#[derive(Serialize, Deserialize)]
struct Heading {
    clplay_journal: u64,
    source: String,
    device: String,
    overrides: Vec<String>,
    kernels: Vec<String>,
    seed: u64,
    cold: bool,
    #[serde(default = "plain_events")]
    clock: String,
}

fn plain_events() -> String {
    Clock::Events.name()
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    /// A header or a data file. The path is from the source's folder.
    File {
        path: PathBuf,
        digest: Option<String>,
    },
    /// The `--timeout` and the `--build-timeout` of the lines that follow, in seconds.
    Timeouts([f64; 2]),
    Started(Vec<Started>),
    /// A later one for the same point replaces it.
    Tried(Entry),
    /// The tune has ended by itself, so no point that it had started is to blame.
    Stopped {},
}

/// What earlier tunes have left.
#[derive(Default)]
pub struct Past {
    pub entries: Vec<Entry>,
    /// Those that were under way when one died.
    pub unfinished: Vec<Point>,
}

pub struct Journal {
    /// It stays locked.
    file: File,
    path: PathBuf,
    code: Arc<Code>,
    noted_files: HashSet<PathBuf>,
    /// After this nothing more is written, as it would follow half a line.
    failure: Option<io::Error>,
}

impl Journal {
    /// Leaves a file as it is unless it is this very tune's.
    pub fn open(
        path: &Path,
        domain: &Domain,
        options: &RunOptions,
        overrides: &[String],
        clock: Clock,
    ) -> Result<(Self, Past)> {
        let workload = domain.workload();
        let (file, bytes) = lock_and_read(path)?;
        let mut journal = Self {
            file,
            path: path.to_owned(),
            code: workload.code.clone(),
            noted_files: HashSet::new(),
            failure: None,
        };
        let heading = Heading::of(domain, options, overrides, clock);
        let first_line = text_of(&heading);
        let timeouts = [options.limits.launch, options.limits.other].map(|limit| limit.as_secs_f64());
        let (mut past, mut whole) = (Past::default(), 0);
        if !(first_line.as_bytes().starts_with(&bytes) && bytes.len() < first_line.len()) {
            whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            past = journal.read(&String::from_utf8_lossy(&bytes[..whole]), &heading, domain, timeouts)?;
        }
        journal.failure = journal.file.set_len(whole as u64).and(journal.file.seek(SeekFrom::End(0))).err();
        if whole == 0 {
            journal.append(&heading);
        }
        for script in [&workload.directives.file, &workload.directives.overrides] {
            script.data_files(&workload.data_folder.path).iter().for_each(|path| journal.note_file(path));
        }
        journal.note_headers();
        journal.append(&Line::Timeouts(timeouts));
        journal.error().map_or(Ok((journal, past)), Err)
    }

    fn read(&mut self, text: &str, heading: &Heading, domain: &Domain, timeouts: [f64; 2]) -> Result<Past> {
        let mut lines = text.trim_start_matches('\u{feff}').lines();
        self.check_heading(lines.next().unwrap_or_default(), heading)?;
        let (mut entries, mut starts) = (Vec::new(), HashMap::<Point, usize>::new());
        let mut rest = Vec::new();
        for (line, number) in lines.zip(2..).filter(|(line, _)| !line.trim().is_empty()) {
            match serde_json::from_str(line).map_err(|_| self.damaged(number))? {
                Line::File { path, digest } => self.check_file(path, digest)?,
                line => rest.push((line, number)),
            }
        }
        if rest.iter().any(|(line, _)| matches!(line, Line::Tried(_))) {
            self.check_no_header_is_new()?;
        }
        // The points are looked at only once it is sure that they are of the same space.
        let name_of = |point: &Point| Some(domain.spec(point).ok()??.key.to_string());
        let mut has_more_time = false;
        for (line, number) in rest {
            match line {
                Line::Timeouts(then) => {
                    has_more_time = then.iter().zip(timeouts).any(|(&then, now)| now > then)
                }
                Line::Started(points) => {
                    points.into_iter().for_each(|Started(point)| *starts.entry(point).or_default() += 1);
                }
                Line::Tried(entry) => {
                    let lacks_time = matches!(entry.fate, Fate::Right | Fate::CutShort) && entry.ns.is_none();
                    if lacks_time || name_of(&entry.point).as_ref() != Some(&entry.name) {
                        return Err(self.damaged(number));
                    }
                    starts.remove(&entry.point);
                    if !(has_more_time && entry.fate == Fate::Timeout) {
                        entries.push(entry);
                    }
                }
                Line::Stopped {} => starts.retain(|_, count| *count >= MOST_STARTS),
                Line::File { .. } => {}
            }
        }
        let mut unfinished = Vec::new();
        for (point, count) in starts {
            match name_of(&point) {
                Some(name) if count >= MOST_STARTS => {
                    let reason = Some(format!("clplay was killed {count} times while trying it"));
                    let entry =
                        Entry { name, point, fate: Fate::Crash, ns: None, reason, machine_fault: None };
                    entries.push(entry);
                }
                Some(_) => unfinished.push(point),
                None => {}
            }
        }
        unfinished.sort();
        Ok(Past { entries, unfinished })
    }

    fn check_heading(&self, line: &str, now: &Heading) -> Result<()> {
        let value: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
        let shown = self.path.display();
        let then: Heading = match value["clplay_journal"].as_u64() {
            None => {
                return Err(Diagnostic::input(format!("{shown} is not a journal of clplay's"))
                    .hint("give --journal a file of its own"));
            }
            Some(VERSION) => serde_json::from_value(value).map_err(|_| self.damaged(1))?,
            Some(version) => {
                let message =
                    format!("the journal {shown} has version {version}, and this clplay reads {VERSION}");
                return Err(Diagnostic::input(message).hint("upgrade clplay, or name a new journal"));
            }
        };
        let change = if then.source != now.source {
            format!("the source {} has changed", self.code.main.name)
        } else if then.device != now.device {
            format!("the device has changed from {} to {}", then.device, now.device)
        } else if then.clock != now.clock {
            format!("the clock has changed from {} to {}", then.clock, now.clock)
        } else if then.overrides != now.overrides {
            format!("the directives on the command line have changed from {:?}", then.overrides)
        } else if then.kernels != now.kernels {
            format!("-k has changed from {}", then.kernels.join(", "))
        } else if then.seed != now.seed {
            format!("--seed, which makes the data, has changed from {}", then.seed)
        } else if then.cold != now.cold {
            "--cold has changed".to_owned()
        } else {
            return Ok(());
        };
        Err(self.outdated(&change))
    }

    fn check_file(&mut self, path: PathBuf, digest: Option<String>) -> Result<()> {
        if self.digest_of(&path) != digest {
            return Err(self.outdated(&format!("{}, which the source uses, has changed", path.display())));
        }
        self.noted_files.insert(path);
        Ok(())
    }

    /// One may have been missing, or may hide another of its name.
    fn check_no_header_is_new(&self) -> Result<()> {
        let mut paths = self.code.files().into_iter().skip(1).map(|header| self.stored_path(&header.path));
        match paths.find(|path| !self.noted_files.contains(path)) {
            Some(path) => Err(self.outdated(&format!("the source now uses {}", path.display()))),
            None => Ok(()),
        }
    }

    fn outdated(&self, change: &str) -> Diagnostic {
        Diagnostic::input(format!("the journal {} cannot be resumed: {change}", self.path.display()))
            .hint("undo that change, or name a new journal to start again")
    }

    fn damaged(&self, line: usize) -> Diagnostic {
        Diagnostic::input(format!("line {line} of the journal {} is damaged", self.path.display()))
            .hint("delete that line, or name a new journal to start again")
    }

    /// Waits until it is on the disk, with all before it, since one of the points may take the machine down.
    pub fn start(&mut self, points: impl Iterator<Item = Point>) {
        self.append(&Line::Started(points.map(Started).collect()));
        self.sync();
    }

    pub fn record(&mut self, entry: &Entry) {
        self.note_headers();
        self.append(&Line::Tried(entry.clone()));
    }

    /// Gives the error, if anything could not be written.
    pub fn stop(&mut self) -> Option<Diagnostic> {
        self.note_headers();
        self.append(&Line::Stopped {});
        self.sync();
        self.error()
    }

    /// Any point's macros may bring in another.
    fn note_headers(&mut self) {
        self.code.files()[1..].iter().for_each(|header| self.note_file(&header.path));
    }

    fn stored_path(&self, path: &Path) -> PathBuf {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let (path, folder) = (absolute(path), absolute(self.code.main.folder()));
        path.strip_prefix(folder).unwrap_or(&path).to_owned()
    }

    fn note_file(&mut self, path: &Path) {
        let path = self.stored_path(path);
        if self.noted_files.insert(path.clone()) {
            self.append(&Line::File { digest: self.digest_of(&path), path });
        }
    }

    fn digest_of(&self, path: &Path) -> Option<String> {
        let bytes = files::read_file(&self.code.main.folder().join(path), DataFolder::largest_file());
        Some(Digest::of_bytes(&bytes.ok()?).to_string())
    }

    fn append(&mut self, line: &impl Serialize) {
        if self.failure.is_none() {
            self.failure = self.file.write_all(text_of(line).as_bytes()).err();
        }
    }

    fn sync(&mut self) {
        if self.failure.is_none() {
            self.failure = self.file.sync_data().err();
        }
    }

    fn error(&self) -> Option<Diagnostic> {
        self.failure.as_ref().map(|error| unwritable(&self.path, error))
    }
}

impl Heading {
    fn of(domain: &Domain, options: &RunOptions, overrides: &[String], clock: Clock) -> Self {
        let (workload, device) = (domain.workload(), &domain.workload().device);
        Self {
            clplay_journal: VERSION,
            source: Digest::of_bytes(&workload.code.main.bytes).to_string(),
            device: format!("{} ({}, driver {})", device.name, device.platform, device.driver),
            overrides: overrides.to_vec(),
            kernels: domain.spaces().iter().map(|space| space.template.name.clone()).collect(),
            seed: options.seed,
            cold: options.cold,
            clock: clock.name(),
        }
    }
}

fn lock_and_read(path: &Path) -> Result<(File, Vec<u8>)> {
    // A named pipe would never end.
    if path.metadata().is_ok_and(|found| !found.is_file() || found.len() > LARGEST) {
        return Err(Diagnostic::input(format!("{} cannot be a journal", path.display()))
            .hint("give --journal a plain file of its own"));
    }
    // Windows cannot shorten a file that is opened to append.
    let opened = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let mut file = opened.map_err(|error| unwritable(path, &error))?;
    // A file system without locks still keeps a journal.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Err(Diagnostic::input(format!("the journal {} is in use by another clplay", path.display()))
            .hint("wait for that to end, or name another journal"));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(|error| unwritable(path, &error))?;
    Ok((file, bytes))
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::input(format!("cannot write the journal {}: {error}", path.display()))
        .hint("name a file in a folder that you can write to, with room to spare")
}

/// A path that is no Unicode cannot be written, and gives an empty line.
fn text_of(line: &impl Serialize) -> String {
    serde_json::to_string(line).unwrap_or_default() + "\n"
}
