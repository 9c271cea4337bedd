//! Compiled programs that are kept between starts.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Finished, Project};
use crate::terminal::Terminal;

/// Writes `VALUE`, and has one warning.
const KERNEL: &str = r#"//@ global 1
//@ arg result[1]
#ifndef VALUE
#define VALUE 1
#endif
kernel void k(global int *result) {
    result[0] == 2;
    result[0] = VALUE;
}
"#;

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(folder).into_iter().flatten().map(|child| child.unwrap().path());
    children.flat_map(|child| if child.is_dir() { files_under(&child) } else { vec![child] }).collect()
}

pub fn stored(project: &Project) -> Vec<PathBuf> {
    files_under(&project.path("../cache/clplay/programs-1"))
}

/// Gives how many programs were compiled. The run fails unless the kernel writes `value`.
#[track_caller]
fn compiles(project: &Project, value: u32, args: &[&str]) -> u64 {
    count(&project.once(&[&["-e", &format!("expect result = {value}")], args].concat()).exits(0))
}

fn count(run: &Finished) -> u64 {
    run.json()["compiles"].as_u64().unwrap()
}

fn keeps_programs_and_mends_them(project: Project) {
    let project = project.with_own_cache();
    project.write("k.cl", KERNEL);
    let place = |run: &Finished| {
        let warning = run.says("equality comparison result unused");
        (count(run), warning["line"].as_u64().unwrap(), warning["column"].as_u64().unwrap())
    };
    assert_eq!(place(&project.once(&[]).exits(0)), (1, 7, 15));
    project.write("k.cl", format!("// Two more\n// lines.\n{}", KERNEL.replace(" == ", " /* Is it? */ == ")));
    assert_eq!(place(&project.once(&[]).exits(0)), (0, 9, 28));

    for file in stored(&project) {
        let mut bytes = fs::read(&file).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle..].reverse();
        fs::write(file, bytes).unwrap();
    }
    assert_eq!([compiles(&project, 1, &[]), compiles(&project, 1, &[])], [1, 0]);
    assert!(project.is_clean());
}

#[test]
fn a_program_outlasts_a_start_with_its_warnings_and_is_rebuilt_if_damaged() {
    keeps_programs_and_mends_them(Project::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn so_does_a_binary_on_intel() {
    keeps_programs_and_mends_them(Project::portable());
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn so_does_a_binary_on_nvidia() {
    keeps_programs_and_mends_them(Project::new().on_nvidia());
}

#[test]
fn a_hit_on_pocl_generates_no_code_even_after_a_crash() {
    let source = "//@ global 64\n//@ let side in 8, 16\n//@ local side\nkernel void k(global int *out) {
        if (get_local_size(0) == 16) *(global volatile int *)8 = 1;
        out[get_global_id(0)] = 1;
    }";
    let project = Project::with(source).with_own_cache();
    let statuses = project.once(&[]).exits(1).column("status");
    assert_eq!(statuses, ["ok", "crash"]);
    // A library that was generated again would be stored again.
    let stamps = || stored(&project).iter().map(|file| fs::metadata(file).unwrap().modified().unwrap()).max();
    let (files, newest) = (stored(&project).len(), stamps());
    assert_eq!(project.once(&[]).column("status"), statuses);
    // The bitcode and a library for each size; then one of each for the checker, which explains the crash.
    assert_eq!((files, stamps()), (5, newest));
}

#[test]
fn the_code_on_pocl_is_that_of_this_launch_whatever_was_launched_before() {
    let source = "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }";
    // PoCL's own switch must cost neither the listing nor the cache.
    let project = Project::with(source).with_own_cache().env("POCL_KERNEL_CACHE", 0);
    let code = |global: &str| {
        let run =
            project.once(&["-e", &format!("global {global}"), "--local", "auto", "--code", "code"]).exits(0);
        (count(&run), project.read("code/k.asm"))
    };
    let [one, many] = ["1", "4096"].map(code);
    assert_ne!(one.1, many.1);
    assert_eq!(["1", "4096"].map(code), [(0, one.1), (0, many.1)]);
}

#[test]
fn a_warning_about_a_comment_goes_once_that_is_mended() {
    const WARNING: &str = "within block comment";
    let source =
        |comment: &str| format!("//@ global 1\nkernel void k(global int *out) {{ {comment} out[0] = 1; }}");
    let (nested, mended) = (source("/* a /* b */"), source("/* a, b */"));
    let project = Project::with(&nested).with_own_cache();
    let warns = |project: &Project| {
        let run = project.once(&[]).exits(0);
        (count(&run), run.stdout.contains(WARNING))
    };
    assert_eq!([warns(&project), warns(&project)], [(1, true), (0, true)]);
    project.write("k.cl", &mended);
    assert_eq!([warns(&project), warns(&project)], [(1, false), (0, false)]);

    let project = Project::with(&nested).with_own_cache();
    let ui = Terminal::open(&project, &["k.cl", "--once"], (160, 48));
    ui.shows(&[WARNING, "idle"]);
    project.write("k.cl", &mended);
    assert!(!ui.shows(&["save 2", "1/1 ran", "idle"]).contains(WARNING));
}

#[test]
fn two_clplays_fill_one_empty_cache_at_once() {
    let project = Project::with(KERNEL).with_own_cache();
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| compiles(&project, 1, &[]));
        }
    });
    // The bitcode and one library, and no draft of either.
    assert_eq!((stored(&project).len(), compiles(&project, 1, &[])), (2, 0));
}

#[test]
fn pocl_s_variables_and_the_headers_that_it_includes_are_never_stale() {
    let project = Project::with(KERNEL).with_own_cache();
    assert_eq!(compiles(&project, 1, &[]), 1);
    let flags = format!("-DVALUE=2 -I {}", project.path("hidden").display());
    let project = project.env("POCL_EXTRA_BUILD_FLAGS", flags);
    assert_eq!(compiles(&project, 2, &[]), 1);
    // Only the compiler knows the header's folder.
    project.write("k.cl", format!("#undef VALUE\n#include <value.h>\n{KERNEL}"));
    for value in [3, 4] {
        project.write("hidden/value.h", format!("#define VALUE {value}\n"));
        assert_eq!(compiles(&project, value, &[]), 1);
    }
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn no_binary_is_kept_of_a_source_that_depends_on_more_than_its_text() {
    let project = Project::portable().with_own_cache();
    for start in ["#define VALUE (sizeof(__TIME__) / 9)\n", "#if 0\n#include <other.h>\n#endif\n"] {
        project.write("k.cl", format!("{start}{KERNEL}"));
        assert_eq!([compiles(&project, 1, &[]), compiles(&project, 1, &[])], [1, 1], "{start}");
    }
}

#[test]
fn the_cache_can_be_turned_off_or_unwritable_and_doctor_tells_of_it() {
    let project = Project::portable_with(KERNEL).with_own_cache();
    assert_eq!((compiles(&project, 1, &["--no-cache"]), stored(&project)), (1, Vec::new()));
    let project = project.env("CLPLAY_NO_CACHE", 1);
    assert_eq!((compiles(&project, 1, &[]), stored(&project)), (1, Vec::new()));
    let project = project.env("CLPLAY_NO_CACHE", "");
    assert_eq!(compiles(&project, 1, &[]), 1);
    let cache = |project: &Project| project.clplay(&["doctor", "--json"]).exits(0).json()["cache"].clone();
    let kept = cache(&project);
    let bytes: u64 = stored(&project).iter().map(|file| fs::metadata(file).unwrap().len()).sum();
    assert_eq!([&kept["programs"], &kept["bytes"]], [1, bytes]);

    let under_a_file = project.path("k.cl/cache");
    let project = project.env("CLPLAY_CACHE_DIR", under_a_file.display());
    let said = project.clplay(&["doctor"]).exits(0).stdout;
    assert!(
        said.contains("builds and runs a kernel") && said.contains("cannot keep compiled programs"),
        "{said}"
    );
}
