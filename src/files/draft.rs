//! A file that is still being written, in the folder where it is to end up.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

const PREFIX: &str = ".clplay-";

/// Where the system allows, it has no name until it is whole, so not even a kill leaves it behind.
pub struct Draft {
    pub file: File,
    folder: PathBuf,
    name: Option<TempPath>,
}

impl Draft {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let (file, name) = match nameless::create(folder) {
            Some(file) => (file, None),
            None => {
                // Opened as a plain file, so that an error does not name the draft.
                let named = Builder::new().prefix(PREFIX).make_in(folder, |path| File::create_new(path))?;
                let (file, name) = named.into_parts();
                (file, Some(name))
            }
        };
        Ok(Self { file, folder: folder.to_owned(), name })
    }

    /// Its hidden name, which is removed again unless it is persisted or kept.
    pub fn into_name(self) -> io::Result<TempPath> {
        let link = |path: &Path| nameless::link(&self.file, path);
        match self.name {
            Some(name) => Ok(name),
            None => Ok(Builder::new().prefix(PREFIX).make_in(&self.folder, link)?.into_temp_path()),
        }
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::ffi::CString;
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    pub fn create(folder: &Path) -> Option<File> {
        let file = File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder).ok()?;
        Path::new(&handle(&file)).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let (from, to) = (CString::new(handle(file))?, CString::new(path.as_os_str().as_bytes())?);
        // SAFETY: both strings end in zero and outlive the call.
        let status = unsafe {
            libc::linkat(libc::AT_FDCWD, from.as_ptr(), libc::AT_FDCWD, to.as_ptr(), libc::AT_SYMLINK_FOLLOW)
        };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
