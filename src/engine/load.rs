//! Reads the user's files, with their directives and includes, as they are at this moment.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Input, Settings};
use crate::build::Code;
use crate::device::protocol::DeviceInfo;
use crate::diagnostic::Diagnostic;
use crate::lang::directive::Script;
use crate::plan::Subject;
use crate::source::{Origin, SourceFile, Unit};
use crate::watch::Seen;

#[derive(Clone, Debug)]
pub struct Loaded {
    pub code: Arc<Code>,
    script: Arc<Script>,
    data_folder: PathBuf,
    /// Which of the inputs it is.
    pub input: usize,
    pub revision: Option<String>,
    /// It has no directives, and takes those of another file.
    is_borrowing: bool,
}

impl Loaded {
    fn path(&self) -> &Path {
        &self.code.unit.main().path
    }
}

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// Old revisions come first, as they are the baselines.
    pub files: Vec<Loaded>,
    overrides: Option<Arc<Script>>,
    pub errors: Vec<Diagnostic>,
    /// Every file that was read or looked for.
    pub seen: Seen,
}

impl Snapshot {
    pub fn take(settings: &Settings) -> Self {
        let mut snapshot = Self::default();
        snapshot.overrides = snapshot.or_note(Script::of_overrides(&settings.overrides)).map(Arc::new);
        // The files on disk load first, so that an old revision can borrow their directives.
        for origin in std::iter::once(Origin::Disk).chain(settings.against.clone().map(Origin::Git)) {
            for (position, input) in settings.inputs.iter().enumerate() {
                match snapshot.load(input, position, &origin) {
                    Ok(loaded) => snapshot.files.push(loaded),
                    Err(error) => snapshot.errors.push(error),
                }
            }
        }
        snapshot.files.sort_by_key(|file| file.revision.is_none());
        snapshot
    }

    fn or_note<T>(&mut self, result: Result<T, Vec<Diagnostic>>) -> Option<T> {
        result.map_err(|errors| self.errors.extend(errors)).ok()
    }

    /// A file with wrong directives still loads, so that it can be shown with its errors.
    fn load(&mut self, input: &Input, position: usize, origin: &Origin) -> Result<Loaded, Diagnostic> {
        let file = Arc::new(match input {
            Input::File(path) => {
                self.seen.add(path);
                SourceFile::read(path, origin)?
            }
            Input::Piped(bytes) => SourceFile::new("<stdin>", Path::new("stdin.cl"), bytes.to_vec())?,
        });
        let own = self.or_note(Script::of_file(&file)).unwrap_or_default();
        let lender = self.lender(position).filter(|_| own.is_empty());
        let is_borrowing = lender.is_some();
        let (script, data_folder) = match lender {
            Some(lender) => (lender.script.clone(), lender.data_folder.clone()),
            None => (Arc::new(own), file.folder().to_owned()),
        };
        let scripts = || [Some(&script), self.overrides.as_ref()].into_iter().flatten();
        let folders: Vec<PathBuf> =
            scripts().flat_map(|script| script.include_folders(&data_folder)).collect();
        let data: Vec<PathBuf> = scripts().flat_map(|script| script.data_files(&data_folder)).collect();
        data.iter().for_each(|path| self.seen.add(path));
        let unit = Unit::new(file, origin, &folders, &mut |path| self.seen.add(path))?;
        let revision = if let Origin::Git(revision) = origin { Some(revision.clone()) } else { None };
        Ok(Loaded {
            code: Arc::new(Code::new(unit)),
            script,
            data_folder,
            input: position,
            revision,
            is_borrowing,
        })
    }

    /// Whose directives a file without any takes: its own newer self's, or the first file's.
    fn lender(&self, input: usize) -> Option<&Loaded> {
        self.files.iter().find(|file| file.input == input).or(self.files.first())
    }

    /// One of the files on one device.
    pub fn subject(&self, file: &Loaded, device: &Arc<DeviceInfo>, names_device: bool) -> Subject {
        let overrides = self.overrides.clone().unwrap_or_default();
        let labels = [file.revision.clone(), self.label(file)];
        Subject {
            code: file.code.clone(),
            script: file.script.clone(),
            device: device.clone(),
            data_folder: file.data_folder.clone(),
            prefix: labels.into_iter().flatten().map(|label| label + ":").collect(),
            suffix: if names_device { format!("@{}", device.index) } else { String::new() },
            is_lenient: file.is_borrowing
                || file.revision.is_some()
                || (file.input > 0 && !overrides.is_empty()),
            overrides,
        }
    }

    /// The shortest name that tells a file from the other inputs, if there are any.
    fn label(&self, file: &Loaded) -> Option<String> {
        let others: Vec<&Path> =
            self.files.iter().filter(|other| other.input != file.input).map(Loaded::path).collect();
        let (path, name) = (file.path(), file.path().file_name().unwrap_or_default());
        if others.is_empty() {
            None
        } else if others.contains(&path) {
            Some(format!("{}#{}", name.display(), file.input + 1))
        } else if others.iter().any(|other| other.file_name() == Some(name)) {
            Some(path.display().to_string())
        } else {
            Some(name.display().to_string())
        }
    }
}
