//! Reads the user's files, with their directives and includes, as they are at this moment.

use std::path::Path;
use std::sync::Arc;

use super::watch::SharedStamps;
use super::{Input, Settings};
use crate::device::protocol::DeviceInfo;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::DataFolder;
use crate::host::self_timing;
use crate::lang::{Directives, Script};
use crate::source::{self, Code, DirectiveLines, Origin, Revision, SourceFile};
use crate::variants::{VariantKey, Workload};

#[derive(Clone, Debug)]
struct Loaded {
    code: Arc<Code>,
    script: Arc<Script>,
    data_folder: Arc<DataFolder>,
    /// Which of the inputs it is.
    input: usize,
    /// It has no directives, and takes those of another file.
    is_borrowing: bool,
}

impl Loaded {
    fn path(&self) -> &Path {
        &self.code.main.path
    }

    fn revision(&self) -> Option<&str> {
        self.code.main.revision()
    }
}

#[derive(Default)]
pub struct Snapshot {
    /// Old revisions come first, as they are the baselines.
    files: Vec<Loaded>,
    overrides: Arc<Script>,
    draft: Option<Arc<SourceFile>>,
    /// A tune searches the sweeps of which the file has kept one value.
    reopens_sweeps: bool,
    pub errors: Vec<Diagnostic>,
    /// Warnings and notes, which stop nothing.
    pub remarks: Vec<Diagnostic>,
    /// Of every file that was read or looked for.
    pub stamps: SharedStamps,
}

impl Snapshot {
    pub fn take(settings: &Settings) -> Self {
        Self::default().load_all(settings)
    }

    /// As if the one input had been saved with this text.
    pub fn of_draft(settings: &Settings, draft: Arc<SourceFile>) -> Self {
        Self { draft: Some(draft), ..Self::default() }.load_all(settings)
    }

    /// Other code under the directives of the first file, with its data and its headers at hand.
    pub fn with_code(&self, main: Arc<SourceFile>) -> Self {
        let first = &self.files[0];
        let folder = &first.data_folder.path;
        let stated = [&first.script, &self.overrides].map(|script| script.include_folders(folder));
        let include_folders = [stated.concat(), vec![folder.clone()]].concat();
        let code = Arc::new(Code::new(main, folder.clone(), include_folders, Box::new(|_| {})));
        Self {
            files: vec![Loaded { code, ..first.clone() }],
            overrides: self.overrides.clone(),
            ..Self::default()
        }
    }

    /// Those of the first file.
    pub fn directives(&self) -> Directives {
        Directives { file: self.files[0].script.clone(), overrides: self.overrides.clone() }
    }

    fn load_all(self, settings: &Settings) -> Self {
        let mut snapshot = Self { reopens_sweeps: settings.run.tune.is_some(), ..self };
        snapshot.overrides = Arc::new(snapshot.or_empty(Script::of_overrides(&settings.overrides)));
        // The files on disk load first, so that an old revision can borrow their directives.
        for revision in std::iter::once(None).chain(settings.against.as_deref().map(Some)) {
            for (position, input) in settings.inputs.iter().enumerate() {
                match snapshot.load(input, position, revision) {
                    Ok(loaded) => snapshot.files.push(loaded),
                    Err(error) => snapshot.errors.push(error),
                }
            }
        }
        snapshot.files.sort_by_key(|file| file.revision().is_none());
        snapshot
    }

    pub fn sources(&self) -> Vec<Arc<Code>> {
        self.files.iter().map(|file| file.code.clone()).collect()
    }

    /// Call after the run, in which a macro may have named more headers.
    pub fn remarks_on_headers(&self) -> Vec<Diagnostic> {
        let mut remarks = Vec::new();
        for Loaded { code, .. } in self.files.iter().filter(|file| file.revision().is_none()) {
            remarks.extend(
                code.files()[1..]
                    .iter()
                    .filter_map(|header| source::directives_in_header(header, &code.main)),
            );
        }
        remarks
    }

    /// A file with wrong directives still loads, so that it can be shown with its errors.
    fn or_empty(&mut self, script: Result<Script, Vec<Diagnostic>>) -> Script {
        script.unwrap_or_else(|errors| {
            self.errors.extend(errors);
            Script::default()
        })
    }

    fn load(&mut self, input: &Input, position: usize, revision: Option<&str>) -> Result<Loaded> {
        let _timing = self_timing::span("front-end");
        let file = match (&self.draft, input) {
            (Some(draft), _) => draft.clone(),
            (None, Input::File(path)) => {
                self.stamps.add(path);
                SourceFile::read(path, revision)?.into()
            }
            (None, Input::Piped(bytes)) => {
                SourceFile::new(Path::new("stdin.cl"), Origin::Piped, bytes.to_vec())?.into()
            }
        };
        let lines = DirectiveLines::of(&file);
        let own = self.or_empty(Script::of_file(&lines.live));
        let own = if self.reopens_sweeps { own.reopened() } else { own };
        if revision.is_none() {
            let is_stated = |name: &str| own.defines(name) || self.overrides.defines(name);
            self.remarks.extend(lines.notes().chain(file.doubts(is_stated)));
            self.remarks.extend(source::near_misses(&file, &lines));
        }
        let (script, data_folder, is_borrowing) = match self.lender(position) {
            Some(lender) if own.is_empty() => (lender.script.clone(), lender.data_folder.clone(), true),
            _ => {
                let data_folder = Arc::new(data_folder(&file, &own)?);
                self.remarks.extend(data_folder.replaced().map(|path| other_data(path, &file)));
                (Arc::new(own), data_folder, false)
            }
        };
        let mut include_folders = Vec::new();
        for script in [&script, &self.overrides] {
            include_folders.extend(script.include_folders(&data_folder.path));
            script.data_files(&data_folder.path).iter().for_each(|path| self.stamps.add(path));
        }
        let stamps = self.stamps.clone();
        let on_look = Box::new(move |path: &Path| stamps.add(path));
        let code = Arc::new(Code::new(file, data_folder.path.clone(), include_folders, on_look));
        Ok(Loaded { code, script, data_folder, input: position, is_borrowing })
    }

    /// Whose directives a file without any takes: those of its newest revision, or the first file's.
    fn lender(&self, input: usize) -> Option<&Loaded> {
        self.files.iter().find(|file| file.input == input).or(self.files.first())
    }

    /// Each file on each device.
    pub fn workloads(&self, devices: &[Arc<DeviceInfo>], names_devices: bool) -> Vec<Arc<Workload>> {
        let has_revisions = self.files.iter().any(|file| file.revision().is_some());
        let mut workloads = Vec::new();
        for file in &self.files {
            let is_old = file.revision().is_some();
            for device in devices {
                workloads.push(Arc::new(Workload {
                    index: workloads.len(),
                    input: file.input,
                    code: file.code.clone(),
                    directives: Directives { file: file.script.clone(), overrides: self.overrides.clone() },
                    device: device.clone(),
                    data_folder: file.data_folder.clone(),
                    place: VariantKey {
                        revision: file.revision().map(str::to_owned),
                        file: self.label(file),
                        device: names_devices.then_some(device.index),
                        ..VariantKey::default()
                    },
                    is_lenient: file.is_borrowing || is_old || (file.input > 0 && !self.overrides.is_empty()),
                    has_old_revision: has_revisions && !is_old,
                }));
            }
        }
        workloads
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

/// A data file that git does not have at the file's revision is taken as it is today.
fn data_folder(file: &SourceFile, script: &Script) -> Result<DataFolder> {
    let mut folder = DataFolder::new(file.folder());
    if let Some(revision) = file.revision() {
        let revision = Revision::new(revision, &file.path);
        for path in script.data_files(file.folder()) {
            if let Some(bytes) = revision.find(&path, DataFolder::largest_file())? {
                folder.replace(path, bytes);
            }
        }
    }
    Ok(folder)
}

fn other_data(path: &Path, old: &SourceFile) -> Diagnostic {
    let (name, revision) =
        (path.file_name().unwrap_or_default().display(), old.revision().unwrap_or_default());
    Diagnostic::note(format!("{name} was different at `{revision}`, and each revision runs on its own copy"))
        .hint("to give both today's data, copy it to a new name and state that with -e")
}
