//! Keeps inputs and data files across variants and saves, so that each is made once.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::data::{Array, Scalar, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{DataFolder, formats};

/// An array, and any warning that came of making it.
pub type Made = (Arc<Array>, Option<Diagnostic>);

struct Entry {
    /// Threads that want the same array wait here for the one that makes it.
    made: Arc<OnceLock<Result<Made>>>,
    is_fresh: bool,
}

#[derive(Default)]
pub struct Store {
    entries: Mutex<HashMap<u64, Entry>>,
}

impl Store {
    pub fn get_or_make(
        &self,
        id: u64,
        make: impl FnOnce() -> Result<(Array, Option<Diagnostic>)>,
    ) -> Result<Made> {
        let cell = {
            let mut entries = self.entries.lock();
            let entry = entries.entry(id).or_insert_with(|| Entry { made: Arc::default(), is_fresh: true });
            entry.is_fresh = true;
            entry.made.clone()
        };
        let identified = |(mut array, warning): (Array, _)| {
            array.id = id;
            (Arc::new(array), warning)
        };
        let made = cell.get_or_init(|| make().map(identified)).clone();
        if made.is_err() {
            self.entries.lock().remove(&id);
        }
        made
    }

    /// The values in a data file, or in one `array` of an archive.
    pub fn file(&self, folder: &DataFolder, name: &str, array: Option<&str>, ty: &Type) -> Result<Made> {
        self.read(("file", folder.stamp(name), array, ty), || formats::read(folder, name, array, ty))
    }

    /// The bytes of any file.
    pub fn text(&self, folder: &DataFolder, name: &str, byte: Scalar) -> Result<Arc<Array>> {
        let read = || Ok((formats::bytes(&folder.read(name)?, byte)?, None));
        Ok(self.read(("text", folder.stamp(name), byte), read)?.0)
    }

    fn read(
        &self,
        key: impl Hash,
        read: impl FnOnce() -> Result<(Array, Option<Diagnostic>)>,
    ) -> Result<Made> {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        self.get_or_make(hasher.finish(), read)
    }

    /// Forgets all that was not asked for since the last call.
    pub fn sweep(&self) {
        self.entries.lock().retain(|_, entry| std::mem::take(&mut entry.is_fresh));
    }
}
