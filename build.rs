//! Lets clplay build where no OpenCL library is installed, and sets its stack on Windows.
//!
//! `ocl` asks the linker for `OpenCL`. An empty library of that name satisfies it, and
//! `src/device/worker/forwarders.rs` supplies the functions, from a library that is loaded at run time.

use std::path::PathBuf;
use std::{env, fs, io};

const STACK: usize = 8 << 20;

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
    // Zig, which links the releases for Linux, looks only for this name. It is a linker script that adds nothing.
    fs::write(out.join("libOpenCL.so"), "/* empty */\n")?;
    println!("cargo::rustc-link-search=native={}", out.display());
    // Windows gives the main thread 1 MiB of stack, and a driver's compiler runs on it. Other systems give 8.
    match (env::var("CARGO_CFG_TARGET_OS").as_deref(), env::var("CARGO_CFG_TARGET_ENV").as_deref()) {
        (Ok("windows"), Ok("msvc")) => println!("cargo::rustc-link-arg-bins=/STACK:{STACK}"),
        (Ok("windows"), _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK}"),
        _ => {}
    }
    Ok(())
}
