//! The code that the driver generated for a variant's kernels.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use object::{Object, ObjectSection};

use crate::device::protocol::{KernelInfo, Launch};
use crate::device::{Scratch, WorkerLease};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListingKind {
    Ptx,
    Assembly,
}

impl ListingKind {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Ptx => "ptx",
            Self::Assembly => "asm",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub kind: ListingKind,
    pub text: String,
}

pub fn listing(lease: &mut WorkerLease, plan: &Plan, scratch: &Scratch) -> Result<Listing> {
    let (program, device) = (&plan.program, &plan.program.device);
    let unavailable = || {
        Diagnostic::warning(format!("{} does not reveal its generated code", device.short_platform()))
            .hint("NVIDIA, PoCL and Intel's CPU runtime do")
    };
    let loaded = lease.load(program.id, || program.source());
    let binary = loaded.and_then(|()| lease.binary(program.id)).map_err(|_| unavailable())?;
    let stages = plan.timed.stages.iter();
    let mut launches: Vec<(&Launch, &KernelInfo)> =
        stages.filter_map(|stage| Some((stage.first_launch.as_ref()?, &stage.signature.info))).collect();
    launches.sort_by_key(|(launch, _)| &launch.kernel);
    launches.dedup_by_key(|(launch, _)| &launch.kernel);

    let mut texts = Vec::new();
    for (launch, info) in launches {
        let kernel = &launch.kernel;
        texts.push(if device.is_nvidia() {
            ptx_entry(&String::from_utf8_lossy(&binary), kernel).ok_or_else(unavailable)?
        } else if device.is_pocl() {
            let joint_name = format!("{kernel}{}", lease.suffix_of(program.id));
            let built = Launch { kernel: info.driver_name.clone().unwrap_or(joint_name), ..launch.clone() };
            let library = pocl_library(&binary, &built, scratch).ok_or_else(unavailable)?;
            disassemble(&library, &built.kernel, kernel)?
        } else {
            let object = intel_object(&binary).ok_or_else(unavailable)?;
            let path = scratch.path().join("listing.o");
            std::fs::write(&path, object)
                .map_err(|error| Diagnostic::warning(format!("cannot write {}: {error}", path.display())))?;
            disassemble(&path, kernel, kernel)?
        });
    }
    let kind = if device.is_nvidia() { ListingKind::Ptx } else { ListingKind::Assembly };
    Ok(Listing { kind, text: texts.join("\n") })
}

fn intel_object(binary: &[u8]) -> Option<Vec<u8>> {
    let binary = with_elf_version(binary);
    Some(object::File::parse(&*binary).ok()?.section_by_name(".ocl.obj")?.data().ok()?.to_vec())
}

/// Intel leaves the ELF format's version at 0, which the reader refuses.
fn with_elf_version(binary: &[u8]) -> Vec<u8> {
    const VERSION_BYTE: usize = 6;
    let mut binary = binary.to_vec();
    if let Some(version) = binary.get_mut(VERSION_BYTE) {
        *version = 1;
    }
    binary
}

fn ptx_entry(ptx: &str, kernel: &str) -> Option<String> {
    let entry = &ptx[ptx.find(&format!(".entry {kernel}("))?..];
    let lines = entry[..entry.find("\n}").map_or(entry.len(), |end| end + 2)]
        .lines()
        .filter(|line| !line.trim().is_empty());
    Some(lines.map(|line| format!("{}\n", line.replace(" \t", " ").replace('\t', "  "))).collect())
}

/// PoCL leaves a library per kernel and local size in its cache, under a hash that the binary holds.
fn pocl_library(binary: &[u8], launch: &Launch, scratch: &Scratch) -> Option<PathBuf> {
    let head = String::from_utf8_lossy(&binary[..binary.len().min(256)]).into_owned();
    let hash = head
        .split(|c: char| !c.is_ascii_uppercase() && c != '/')
        .find(|word| word.len() > 30 && word.contains('/'))?;
    let hash = &hash[hash.find('/')?.saturating_sub(2)..];
    let sizes = std::fs::read_dir(scratch.pocl_cache().join(hash).join(&launch.kernel)).ok()?.flatten();
    let wanted = launch
        .local
        .as_ref()
        .map(|local| crate::text::human::join((0..3).map(|at| local.get(at).copied().unwrap_or(1)), "-"));
    // `0-0-0` is the version for any size, which is not the one that ran.
    let rank = |entry: &std::fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        (
            wanted.as_ref().is_some_and(|wanted| name.starts_with(wanted)),
            !name.starts_with("0-"),
            entry.metadata().and_then(|metadata| metadata.modified()).ok(),
        )
    };
    Some(
        sizes
            .filter(|entry| entry.path().is_dir())
            .max_by_key(rank)?
            .path()
            .join(format!("{}.so", launch.kernel)),
    )
}

fn disassemble(object: &Path, kernel: &str, title: &str) -> Result<String> {
    let mut objdump = Command::new("objdump");
    objdump
        .args(["--disassemble", "--no-show-raw-insn"])
        .args(cfg!(target_arch = "x86_64").then_some("-Mintel"))
        .arg(object)
        .stdin(Stdio::null());
    let output = objdump.output().map_err(|error| {
        Diagnostic::warning(format!("cannot run objdump: {error}"))
            .hint("install binutils to see a CPU device's code")
    })?;
    let listing = String::from_utf8_lossy(&output.stdout);
    let functions: Vec<&str> = listing.split("\n\n").collect();
    // The function that runs a whole work-group is the one that is timed.
    let named = |name: String| {
        functions.iter().find(|function| {
            function.lines().next().is_some_and(|title| title.ends_with(&format!("<{name}>:")))
        })
    };
    let function = named(format!("_pocl_kernel_{kernel}_workgroup"))
        .or_else(|| named(kernel.to_owned()))
        .ok_or_else(|| Diagnostic::warning(format!("objdump found no code for `{kernel}`")))?;
    let tidy =
        |line: &str| format!("{}\n", line.split(['<', '#']).next().unwrap_or(line).trim().replace('\t', " "));
    Ok(format!("{title}:\n{}", function.lines().skip(1).map(tidy).collect::<String>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ptx_entry_ends_at_its_own_brace() {
        let ptx =
            ".entry ab(\n)\n{\n\tret;\n}\n.entry a(\n)\n{\n\t{ // call\n\t}\n\n\tmov.u32 \t%r1, 0;\n}\n";
        assert_eq!(ptx_entry(ptx, "a").unwrap(), ".entry a(\n)\n{\n  { // call\n  }\n  mov.u32 %r1, 0;\n}\n");
    }
}
