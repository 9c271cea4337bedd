//! Linkers for Windows want every OpenCL function that any code names, where those for Linux drop
//! what is never called. So a missing forwarder would show only in a build for Windows.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// The names in the lines of a file that start with `prefix` and go on like `clFinish(`.
fn functions(file: &Path, prefix: &str) -> BTreeSet<String> {
    let name = |line: &str| Some(line.trim_start().strip_prefix(prefix)?.split_once('(')?.0.to_owned());
    fs::read_to_string(file).unwrap().lines().filter_map(name).filter(|name| name.starts_with("cl")).collect()
}

#[test]
fn every_function_that_cl_sys_declares_has_a_forwarder() {
    let arguments = ["metadata", "--frozen", "--format-version=1", "--filter-platform=host-tuple"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let cl_sys = packages.find(|package| package["name"] == "cl-sys").unwrap();
    let sources = Path::new(cl_sys["manifest_path"].as_str().unwrap()).with_file_name("src");

    let declared: BTreeSet<String> =
        fs::read_dir(sources).unwrap().flat_map(|file| functions(&file.unwrap().path(), "pub fn ")).collect();
    let forwarded = functions(Path::new("src/device/worker/forwarders.rs"), "");
    assert!(declared.contains("clRetainEvent"));
    assert_eq!(declared.symmetric_difference(&forwarded).collect::<Vec<_>>(), [""; 0]);
}
