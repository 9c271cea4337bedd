//! Lets clplay build where no OpenCL library is installed.
//!
//! `ocl` asks the linker for `OpenCL`. An empty archive of that name satisfies it, and
//! `src/device/worker/loader.rs` supplies the functions by loading the real library at run time.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // These folders are embedded in the binary.
    for folder in ["samples", "exercises", "themes"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?);
    for archive in ["libOpenCL.a", "OpenCL.lib"] {
        fs::write(out.join(archive), b"!<arch>\n")?;
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}
