//! What can be wrong with the machine itself, whatever the kernel and the driver.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fmt};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MachineFault {
    /// The first three are of the temporary folder.
    Full,
    /// With the cause.
    Unwritable(String),
    NoExec,
    NoLinker,
    /// The linker lacks this file or `-l` option.
    NoLibrary(String),
    /// In bytes. It holds for shared memory too.
    FileSizeLimit(u64),
}

impl MachineFault {
    /// PoCL writes each source out with its own headers, which takes over 1 MiB.
    pub const ROOM_TO_BUILD: usize = 4 << 20;
    /// It names the temporary folder.
    pub const FOLDER_VARIABLE: &str = if cfg!(windows) { "TMP" } else { "TMPDIR" };

    /// For an error in making shared memory or a temporary file.
    pub fn behind(error: &io::Error) -> Option<Self> {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Some(Self::Full),
            io::ErrorKind::FileTooLarge => Self::of_file_size(),
            _ => error.get_ref()?.downcast_ref().cloned(),
        }
    }

    /// Whether a `folder` within the temporary one has room for as many files as a build makes, one of them of this `size`.
    pub fn of_room(folder: &Path, size: usize) -> Option<Self> {
        let try_out = || {
            let mut files = (0..16).map(|_| tempfile::tempfile_in(folder)).collect::<io::Result<Vec<_>>>()?;
            // A file system may compress zeros away.
            let mut bytes = vec![0; size];
            fastrand::fill(&mut bytes);
            files[0].write_all(&bytes)
        };
        let error = try_out().err()?;
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "clplay's files there have been removed".to_owned(),
            kind => kind.to_string(),
        };
        Self::behind(&error).or(Some(Self::Unwritable(cause)))
    }

    /// Whether a library in that `folder` could be loaded.
    pub fn of_loading(folder: &Path) -> Option<Self> {
        let file = tempfile::tempfile_in(folder).ok()?;
        // SAFETY: the mapping is never read, and nothing else knows the file.
        let mapped = unsafe { memmap2::MmapOptions::new().len(1).map_exec(&file) };
        (mapped.err()?.kind() == io::ErrorKind::PermissionDenied).then_some(Self::NoExec)
    }

    pub fn of_linker() -> Option<Self> {
        let ended = Command::new("ld").arg("-v").stdout(Stdio::null()).stderr(Stdio::null()).status();
        (!ended.is_ok_and(|status| status.success())).then_some(Self::NoLinker)
    }

    /// Whether there is any limit.
    pub fn of_file_size() -> Option<Self> {
        super::machine::largest_file().map(Self::FileSizeLimit)
    }

    pub fn fix(&self) -> String {
        let variable = Self::FOLDER_VARIABLE;
        match self {
            Self::Full => format!("free some space there, or set {variable} to a folder on another disk"),
            Self::Unwritable(_) => {
                format!("start clplay again, with {variable} set to a folder that you can write to")
            }
            Self::NoExec => {
                format!("set {variable} to a folder where programs may run, such as one in your home")
            }
            Self::NoLinker => "install binutils, and see that its `ld` is on the PATH".into(),
            Self::NoLibrary(_) => {
                "install gcc and the C library's development package, such as libc6-dev".into()
            }
            Self::FileSizeLimit(_) => {
                "lift it with `ulimit -f unlimited`, or where it is set; each buffer counts as a file".into()
            }
        }
    }
}

impl fmt::Display for MachineFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folder = format!("the temporary folder {}", env::temp_dir().display());
        match self {
            Self::Full => write!(f, "{folder} is full, or has too little space left"),
            Self::Unwritable(cause) => write!(f, "{folder} can no longer be written to: {cause}"),
            Self::NoExec => write!(
                f,
                "{folder} is mounted `noexec`, so the driver cannot load the code that it has built"
            ),
            Self::NoLinker => {
                f.write_str("the driver needs the linker `ld`, which is missing or does not run")
            }
            Self::NoLibrary(name) => write!(f, "the driver's linker cannot find `{name}`"),
            Self::FileSizeLimit(bytes) => {
                write!(f, "the file-size limit (`ulimit -f`) is only {} KiB", bytes >> 10)
            }
        }
    }
}

impl std::error::Error for MachineFault {}
