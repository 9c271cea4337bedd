//! Saving something under a name that the user has typed.

use std::path::{Path, PathBuf};

use super::message::Effect;
use crate::diagnostic::{Diagnostic, Result};

/// Refuses a name that is taken. `write` runs in the background.
pub fn as_new_file(name: &str, write: impl FnOnce(&Path) -> Result<()> + Send + 'static) -> Result<Effect> {
    let path = PathBuf::from(name);
    if path.exists() {
        return Err(Diagnostic::input(format!("{name} already exists")).hint("choose another name"));
    }
    Ok(Effect::Spawn(Box::new(move || {
        Some(write(&path).err().unwrap_or_else(|| Diagnostic::note(format!("wrote {}", path.display()))))
    })))
}
