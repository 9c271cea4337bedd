//! Reads the user's files, with their directives and includes, as they are at this moment.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Input, Settings};
use crate::compiler::Code;
use crate::diagnostic::Diagnostic;
use crate::directive::Script;
use crate::plan::Subject;
use crate::protocol::DeviceInfo;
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
    is_borrowing: bool,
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
        let origins = [Some(Origin::Disk), settings.against.clone().map(Origin::Git)];
        for origin in origins.into_iter().flatten() {
            for (position, input) in settings.inputs.iter().enumerate() {
                let loaded = snapshot.load(input, position, &origin);
                let loaded = snapshot.or_note(loaded.map_err(|error| vec![error]));
                snapshot.files.extend(loaded);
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
        let lender = self
            .files
            .iter()
            .find(|file| file.input == position)
            .or(self.files.first())
            .filter(|_| own.is_empty());
        let is_borrowing = lender.is_some();
        let (script, data_folder) = lender.map_or_else(
            || (Arc::new(own), file.folder().to_owned()),
            |lender| (lender.script.clone(), lender.data_folder.clone()),
        );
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

    /// Each file on each device, with the index of the file.
    pub fn subjects(&self, devices: &[Arc<DeviceInfo>], name_devices: bool) -> Vec<(usize, Subject)> {
        let is_several = self.files.iter().any(|file| file.input > 0);
        let short_name = |file: &Loaded| {
            file.code.unit.main().path.file_name().unwrap_or_default().to_string_lossy().into_owned()
        };
        let label = |file: &Loaded| {
            let twins = || {
                self.files.iter().filter(|other| other.revision == file.revision && other.input != file.input)
            };
            match (
                twins().any(|other| short_name(other) == short_name(file)),
                twins().any(|other| other.code.unit.main().path == file.code.unit.main().path),
            ) {
                (_, true) => format!("{}#{}", short_name(file), file.input + 1),
                (true, _) => file.code.unit.main().path.display().to_string(),
                _ => short_name(file),
            }
        };
        let subject = |file: &Loaded, device: &Arc<DeviceInfo>| Subject {
            code: file.code.clone(),
            script: file.script.clone(),
            overrides: self.overrides.clone().unwrap_or_default(),
            device: device.clone(),
            data_folder: file.data_folder.clone(),
            prefix: [file.revision.clone(), is_several.then(|| label(file))]
                .into_iter()
                .flatten()
                .map(|part| part + ":")
                .collect(),
            suffix: if name_devices { format!("@{}", device.index) } else { String::new() },
            is_lenient: file.is_borrowing
                || file.revision.is_some()
                || file.input > 0 && self.overrides.as_ref().is_some_and(|script| !script.is_empty()),
        };
        self.files
            .iter()
            .enumerate()
            .flat_map(|(at, file)| devices.iter().map(move |device| (at, file, device)))
            .map(|(at, file, device)| (at, subject(file, device)))
            .collect()
    }
}
