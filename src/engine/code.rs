//! The code that the driver generated for a variant's kernels.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use object::{Object, ObjectSection};

use super::pool::Lane;
use crate::device::protocol::{Reply, Request, Step};
use crate::device::supervisor::Scratch;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Variant;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// `ptx` or `asm`.
    pub language: &'static str,
    pub text: String,
}

fn unavailable(variant: &Variant) -> Diagnostic {
    Diagnostic::warning(format!(
        "{} does not reveal its generated code",
        variant.program.device.short_platform()
    ))
    .hint("NVIDIA, PoCL and Intel's CPU runtime do")
}

pub fn listing(lane: &mut Lane, variant: &Variant, scratch: &Scratch) -> Result<Listing> {
    let program = &variant.program;
    let answer =
        lane.load(program.id, || program.source()).and_then(|()| lane.call(Request::Binary(program.id)));
    let Ok(Reply::Binary(binary)) = answer.map(|answer| answer.reply) else {
        return Err(unavailable(variant));
    };
    let mut steps: Vec<&Step> = variant.timed.steps.iter().collect();
    steps.sort_by_key(|step| &step.kernel);
    steps.dedup_by_key(|step| &step.kernel);
    let of_step = |step: &&Step| match () {
        () if program.device.is_nvidia() => {
            ptx_entry(&String::from_utf8_lossy(&binary), &step.kernel).ok_or_else(|| unavailable(variant))
        }
        () if program.device.is_pocl() => {
            let suffix = lane.suffix_of(program.id);
            let built = Step { kernel: format!("{}{suffix}", step.kernel), ..Step::clone(step) };
            let library = pocl_library(&binary, &built, scratch).ok_or_else(|| unavailable(variant))?;
            Ok(disassemble(&library, &built.kernel)?.replacen(&built.kernel, &step.kernel, 1))
        }
        () => {
            let binary = with_elf_version(&binary);
            let object = object::File::parse(&*binary)
                .ok()
                .and_then(|elf| elf.section_by_name(".ocl.obj")?.data().ok())
                .ok_or_else(|| unavailable(variant))?;
            let path = scratch.path().join("listing.o");
            std::fs::write(&path, object)
                .map_err(|error| Diagnostic::warning(format!("cannot write {}: {error}", path.display())))?;
            disassemble(&path, &step.kernel)
        }
    };
    Ok(Listing {
        language: if program.device.is_nvidia() { "ptx" } else { "asm" },
        text: steps.iter().map(of_step).collect::<Result<Vec<_>>>()?.join("\n"),
    })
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
fn pocl_library(binary: &[u8], step: &Step, scratch: &Scratch) -> Option<PathBuf> {
    let head = String::from_utf8_lossy(&binary[..binary.len().min(256)]).into_owned();
    let hash = head
        .split(|c: char| !c.is_ascii_uppercase() && c != '/')
        .find(|word| word.len() > 30 && word.contains('/'))?;
    let hash = &hash[hash.find('/')?.saturating_sub(2)..];
    let sizes = std::fs::read_dir(scratch.pocl_cache().join(hash).join(&step.kernel)).ok()?.flatten();
    let wanted = step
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
            .join(format!("{}.so", step.kernel)),
    )
}

fn disassemble(object: &Path, kernel: &str) -> Result<String> {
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
    Ok(format!("{kernel}:\n{}", function.lines().skip(1).map(tidy).collect::<String>()))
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
