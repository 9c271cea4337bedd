//! Takes a program from the cache, or else compiles it and stores it there.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::cl::Result;
use super::header::Header;
use super::program::Program;
use super::queue::Queue;
use crate::device::cache::{Compiler, Entry, PoclCache, Store};
use crate::device::protocol::{Built, DeviceInfo, POCL_CACHE_VARIABLE, Source};
use crate::host::Digest;

/// The header of an entry's program, whose body is a binary or PoCL's bitcode.
#[derive(Serialize, Deserialize)]
struct Record {
    /// Only a compile tells all: a binary has no log, and may have no argument info.
    built: Built,
    pocl_folder: Option<PathBuf>,
}

/// The program is `None` if the compiler refused the source.
type Build = Result<(Option<Program>, Built)>;

pub struct Builder {
    device: DeviceInfo,
    compiler: Compiler,
    store: Option<Store>,
    pocl: Option<PoclCache>,
    header: Option<Header>,
}

impl Builder {
    /// The store is in the first of the `folders` that can be written to.
    pub fn new(device: &DeviceInfo, folders: &[PathBuf]) -> Self {
        let pocl_root = std::env::var_os(POCL_CACHE_VARIABLE).filter(|_| device.is_pocl());
        Self {
            device: device.clone(),
            compiler: Compiler::of(device),
            store: folders.iter().map(PathBuf::as_path).map(Store::open).find_map(std::io::Result::ok),
            pocl: pocl_root.map(|root| PoclCache::new(root.into())),
            header: device.takes_shortened_header().then(Header::of_loaded_pocl).flatten(),
        }
    }

    pub fn build(&mut self, queue: &Queue, source: &Source) -> Build {
        let (device, key) = (&self.device, self.compiler.key(source));
        let store = if source.is_single_use() { None } else { self.store.as_ref() };
        let is_all_known = self.compiler.key_covers(source);
        let header = self.header.as_ref().filter(|_| is_all_known);
        let compile = |source: &Source| Program::compile(queue, device, source, header);
        match (store.map(|store| store.entry(key)), &mut self.pocl) {
            (Some(entry), Some(pocl)) => through_folder(compile, source, &entry, pocl, key),
            (None, Some(pocl)) => {
                let (program, built) = compile(source)?;
                // Or else the next build would take the folder for its own.
                let folder = pocl.adopt_new(key, None);
                Ok((program.map(|program| program.in_folder(folder)), built))
            }
            (Some(entry), None) if device.has_faithful_binaries() && is_all_known => {
                through_binary(compile, queue, source, &entry)
            }
            _ => compile(source),
        }
    }
}

fn through_binary(
    compile: impl Fn(&Source) -> Build,
    queue: &Queue,
    source: &Source,
    entry: &Entry,
) -> Build {
    if let Some((Record { built, .. }, binary)) = stored(entry, source)
        && let Some(program) = Program::from_binary(queue, source, &binary, &built.kernels)
    {
        return Ok((Some(program), built));
    }
    let (program, built) = compile(source)?;
    if let Some(binary) = program.as_ref().and_then(|program| program.binary().ok()) {
        store(entry, source, &built, None, &binary);
    }
    Ok((program, built))
}

/// PoCL preprocesses the source even for a hit, so it notices by itself what the key does not cover.
fn through_folder(
    compile: impl Fn(&Source) -> Build,
    source: &Source,
    entry: &Entry,
    pocl: &mut PoclCache,
    key: Digest,
) -> Build {
    let restored = stored(entry, source).and_then(|(Record { built, pocl_folder }, bitcode)| {
        Some((built, pocl.restore(key, entry, &pocl_folder?, &bitcode)))
    });
    // PoCL would give one folder, and one log, to sources that differ only in their places or in dead code.
    let keyed = Source { options: format!("{} -DCLPLAY_KEY={key}", source.options), ..source.clone() };
    let (program, built) = compile(&keyed)?;
    let new_folder = pocl.adopt_new(key, Some(entry));
    let Some(program) = program else { return Ok((None, built)) };
    let (built, folder) = match (new_folder, restored) {
        (Some(folder), outdated) => {
            if outdated.is_some() {
                entry.clear();
            }
            if let Some(bitcode) = folder.bitcode() {
                store(entry, source, &built, Some(&folder.name), &bitcode);
            }
            (built, Some(folder))
        }
        (None, Some((stored, folder))) => (stored, Some(folder)),
        (None, None) => (built, pocl.in_use(key)),
    };
    Ok((Some(program.in_folder(folder)), built))
}

/// A warning about a comment or the layout may have been mended without a change to the key.
fn stored(entry: &Entry, source: &Source) -> Option<(Record, Vec<u8>)> {
    let (record, code) = entry.read::<Record>(Entry::PROGRAM)?;
    let is_same_text = record.built.logged_text.as_deref() == Some(&source.text);
    (is_same_text || !record.built.warns_of_layout()).then_some((record, code))
}

fn store(entry: &Entry, source: &Source, built: &Built, pocl_folder: Option<&Path>, code: &[u8]) {
    if !code.is_empty() {
        let logged_text = (!built.log.is_empty()).then(|| source.text.to_string());
        let built = Built { is_from_cache: true, logged_text, ..built.clone() };
        let _ = entry.write(
            Entry::PROGRAM,
            &Record { built, pocl_folder: pocl_folder.map(Path::to_owned) },
            code,
        );
    }
}
