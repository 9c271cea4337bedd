//! Carries programs between the store and PoCL's own cache, of which each worker has one to itself.
//!
//! PoCL's binaries would not do. Asking for one compiles every kernel once more, and it never gains the
//! code for a later local size. PoCL's cache has a folder for each program, named by a hash of the options
//! and the preprocessed text. It holds the bitcode, and a library `KERNEL/SIZE/KERNEL.so` from each first launch.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use super::store::{Entry, children, write_whole};
use crate::host::Digest;

const BITCODE: &str = "program.bc";
/// A file of ours in a program's folder, which names its entry.
const OWNER: &str = "clplay-entry";
/// Starts the name of each library's file in an entry.
const LIBRARY: &str = "library-";

pub struct PoclCache {
    root: PathBuf,
    /// By their names, with the keys of their programs.
    in_use: HashMap<PathBuf, (Digest, Weak<ProgramFolder>)>,
}

impl PoclCache {
    pub fn new(root: PathBuf) -> Self {
        Self { root, in_use: HashMap::new() }
    }

    /// The folder of a program that is loaded already.
    pub fn in_use(&self, key: Digest) -> Option<Rc<ProgramFolder>> {
        self.in_use.values().filter(|(own, _)| *own == key).find_map(|(_, folder)| folder.upgrade())
    }

    /// Puts a program where PoCL will find it, if PoCL comes to the same name.
    pub fn restore(&mut self, key: Digest, entry: &Entry, name: &Path, bitcode: &[u8]) -> Rc<ProgramFolder> {
        let _ = write_whole(&self.root.join(name).join(BITCODE), bitcode);
        self.adopt(key, Some(entry), name)
    }

    /// The folder that a build has just made. There is none if PoCL has found the program in its cache.
    /// Without an `entry`, nothing of it is stored.
    pub fn adopt_new(&mut self, key: Digest, entry: Option<&Entry>) -> Option<Rc<ProgramFolder>> {
        self.in_use.retain(|_, (_, folder)| folder.strong_count() > 0);
        let unknown = folder_names(&self.root).filter(|name| !self.in_use.contains_key(name));
        let (built, failed): (Vec<_>, Vec<_>) =
            unknown.partition(|name| self.root.join(name).join(BITCODE).is_file());
        failed.iter().for_each(|name| remove_folder(&self.root.join(name)));
        Some(self.adopt(key, entry, built.first()?))
    }

    fn adopt(&mut self, key: Digest, entry: Option<&Entry>, name: &Path) -> Rc<ProgramFolder> {
        if let Some(folder) = self.in_use.get(name).and_then(|(_, folder)| folder.upgrade()) {
            return folder;
        }
        let folder = Rc::new(ProgramFolder::new(&self.root, name, entry.cloned()));
        if let Some(owner) = entry.and_then(|entry| postcard::to_stdvec(entry).ok()) {
            let _ = fs::write(folder.path.join(OWNER), owner);
        }
        self.in_use.insert(name.to_owned(), (key, Rc::downgrade(&folder)));
        folder
    }
}

/// Each is two deep, like `NJ/BGBJIE…`.
fn folder_names(root: &Path) -> impl Iterator<Item = PathBuf> {
    children(root)
        .flat_map(|first| children(&first))
        .filter_map(move |path| Some(path.strip_prefix(root).ok()?.to_owned()))
}

/// Those in one program's folder.
fn libraries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let files = children(folder).flat_map(|kernel| children(&kernel)).flat_map(|size| children(&size));
    files.filter(|path| path.extension().is_some_and(|extension| extension == "so"))
}

/// Whether PoCL has made any kernel into a library, in its cache at `root`.
pub fn has_library(root: &Path) -> bool {
    folder_names(root).any(|name| libraries(&root.join(name)).next().is_some())
}

/// Stores the code that a dead worker has left in its cache at `root`. A kernel that has crashed is often
/// launched again.
pub fn salvage(root: &Path) {
    for name in folder_names(root) {
        let owner = fs::read(root.join(&name).join(OWNER)).unwrap_or_default();
        if let Ok(entry) = postcard::from_bytes::<Entry>(&owner) {
            let stored = entry.names();
            let folder = ProgramFolder::new(root, &name, Some(entry));
            folder.known.borrow_mut().extend(stored);
            folder.store_libraries();
        }
    }
}

/// It is removed with the last program that uses it.
pub struct ProgramFolder {
    pub name: PathBuf,
    pub path: PathBuf,
    entry: Option<Entry>,
    /// The entry's files that need not be carried either way again.
    known: RefCell<HashSet<String>>,
}

impl ProgramFolder {
    fn new(root: &Path, name: &Path, entry: Option<Entry>) -> Self {
        Self { name: name.to_owned(), path: root.join(name), entry, known: RefCell::default() }
    }

    pub fn bitcode(&self) -> Option<Vec<u8>> {
        fs::read(self.path.join(BITCODE)).ok()
    }

    /// The folder's name is part of it, since a library belongs to the bitcode that it was made from.
    fn stored_name(&self, library: &Path) -> String {
        format!("{LIBRARY}{}", Digest::of(&self.name.join(library).to_string_lossy()))
    }

    /// For before a launch. Another worker may have stored more since the last.
    pub fn restore_libraries(&self) {
        let Some(entry) = &self.entry else { return };
        let mut known = self.known.borrow_mut();
        for name in entry.names().filter(|name| name.starts_with(LIBRARY)) {
            if !known.contains(&name)
                && let Some((library, code)) = entry.read::<PathBuf>(&name)
            {
                if self.stored_name(&library) == name {
                    let _ = write_whole(&self.path.join(library), &code);
                }
                known.insert(name);
            }
        }
    }

    /// For after a launch.
    pub fn store_libraries(&self) {
        let Some(entry) = &self.entry else { return };
        for path in libraries(&self.path) {
            let library = path.strip_prefix(&self.path).unwrap_or(&path);
            let name = self.stored_name(library);
            if self.known.borrow_mut().insert(name.clone()) {
                let _ = fs::read(&path).and_then(|code| entry.write(&name, &library, &code));
            }
        }
    }
}

impl Drop for ProgramFolder {
    fn drop(&mut self) {
        remove_folder(&self.path);
    }
}

fn remove_folder(path: &Path) {
    let _ = fs::remove_dir_all(path);
    // It stays if another program is in it.
    let _ = path.parent().map(fs::remove_dir);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::cache::Store;

    #[test]
    fn only_a_folder_with_bitcode_is_adopted_and_only_one_with_an_entry_is_stored() {
        let (root, parent) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (store, key) = (Store::open(parent.path()).unwrap(), Digest::of(&1));
        let mut cache = PoclCache::new(root.path().into());
        let make = |file: &str| write_whole(&root.path().join(file), b"code").unwrap();
        make("AA/failed/build.log");
        assert!(cache.adopt_new(key, None).is_none() && children(root.path()).count() == 0);

        let mut loaded = Vec::new();
        for (name, entry, programs) in [("BB/once", None, 0), ("CC/kept", Some(store.entry(key)), 1)] {
            make(&format!("{name}/{BITCODE}"));
            make(&format!("{name}/k/8-1-1/k.so"));
            let folder = cache.adopt_new(key, entry.as_ref()).unwrap();
            folder.store_libraries();
            assert_eq!((folder.name.as_path(), store.usage().programs), (Path::new(name), programs));
            loaded.push(folder);
        }
    }
}
