//! The commands and flags around a run, and machines where OpenCL is missing.

use std::io::Write;
use std::process::Stdio;

use object::{Object, ObjectSection};
use serde_json::{Value, json};

use crate::support::{BINARY, Finished, Project, wait_until};

const SQUARES: &str = "\
//@ global 8
//@ expect out = i * i
kernel void squares(global int *out) { int i = get_global_id(0); out[i] = i * i; }
";

/// All three commands must name what is missing, and how to get it.
#[track_caller]
fn is_told_what_to_install(project: &Project, lack: &str) {
    for command in [&["devices"][..], &["doctor"], &["run", "k.cl"], &["test", "."]] {
        let run = project.clplay(command).exits(3);
        let text = run.stdout + &run.stderr;
        assert!(text.contains(lack) && text.contains("to run kernels on the CPU"), "{command:?}: {text}");
    }
    let run = project.once(&[]).exits(3);
    assert_eq!(run.says(lack)["severity"], "error");
    assert_eq!(run.json()["variants"], json!([]));
}

#[test]
fn no_loader_no_platform_and_no_device_are_told_apart() {
    let with = |name, value| Project::with(SQUARES).env(name, value);
    is_told_what_to_install(&with("CLPLAY_OPENCL_LIBRARY", "libMissing.so"), "no OpenCL loader");
    is_told_what_to_install(&with("OCL_ICD_VENDORS", "."), "no OpenCL platform");
    is_told_what_to_install(&with("POCL_DEVICES", "none"), "no OpenCL device");
}

#[test]
fn the_binary_starts_without_an_opencl_library() {
    let bytes = std::fs::read(BINARY).unwrap();
    let binary = object::File::parse(&*bytes).unwrap();
    let names = String::from_utf8_lossy(binary.section_by_name(".dynstr").unwrap().data().unwrap());
    assert!(names.contains("libc.so") && !names.contains("libOpenCL"));
}

#[test]
fn devices_and_doctor_describe_a_working_machine() {
    let project = Project::new();
    let device = &project.clplay(&["devices", "--json"]).exits(0).json()["devices"][0];
    let name = device["name"].as_str().unwrap();
    assert!(device["max_work_group_size"].as_u64() > Some(0));
    let listed = project.clplay(&["devices"]).exits(0).stdout;
    assert!(listed.starts_with(&format!("0  {name}  (default)\n")), "{listed}");
    assert!(project.clplay(&["doctor"]).exits(0).stdout.contains("builds and runs a kernel"));
    let examined = project.clplay(&["doctor", "--json"]).exits(0).json();
    assert_eq!(examined["checks"][0]["ok"], true);
    project.clplay(&["devices", "-d", "abacus", "--json"]).exits(3).says("no device matches `abacus`");
}

#[test]
fn a_device_is_chosen_by_index_or_by_part_of_its_name() {
    let project = Project::with(SQUARES).env("POCL_DEVICES", "basic pthread");
    let devices = project.clplay(&["devices", "--json"]).exits(0).json()["devices"].clone();
    let chosen = |args: &[&str]| project.once(args).exits(0).json()["device"]["name"].clone();
    assert_eq!(chosen(&["-p", "0", "-d", "1"]), devices[1]["name"]);
    let start = devices[1]["name"].as_str().unwrap()[..7].to_uppercase();
    assert_eq!(chosen(&["--platform", "PORTABLE", "--device", &start]), devices[1]["name"]);
    assert_eq!(project.once(&["-d", "all"]).exits(0).column("name"), ["squares@0", "squares@1"]);
    project.once(&["-d", "2"]).exits(3).says(devices[0]["name"].as_str().unwrap());
    project.once(&["-p", "abacus"]).exits(3).says("no platform matches `abacus`");
}

#[test]
fn the_config_file_gives_defaults_that_flags_override() {
    let project = Project::with(SQUARES);
    let configure = |text: &str| project.write("../config/clplay/config.toml", text);
    configure("device = \"abacus\"\nthem = \"light\"");
    let run = project.once(&[]).exits(3);
    run.says("abacus");
    assert!(run.stderr.contains("did you mean `theme`?"));
    project.once(&["-d", "0"]).exits(0);
    configure("\npoll = 3");
    assert_eq!(project.once(&[]).exits(2).diagnostics()[0]["line"], 2);
    project.clplay(&["completions", "bash"]).exits(0);
}

#[test]
fn standard_input_is_a_file() {
    let project = Project::portable();
    project.write("factor.h", "#define FACTOR i\n");
    let mut command = project.command(&["run", "-", "--once", "--json"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let source = format!("#include \"factor.h\"\n{}", SQUARES.replace("i * i;", "i * FACTOR;"));
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    assert_eq!(Finished::from(child.wait_with_output().unwrap()).exits(0).column("name"), ["squares"]);
    project.clplay(&["run", "-", "--watch", "--json"]).exits(2).says("no saves to watch");
}

#[test]
fn without_a_terminal_the_result_is_a_plain_table() {
    let cubes = "kernel void cubes(global int *out) { int i = get_global_id(0); out[i] = i * i * i; }\n";
    let again = "kernel void again(global int *out) { int i = get_global_id(0); out[i] = mul24(i, i); }\n";
    let run =
        Project::portable_with(&[SQUARES, cubes, again].concat()).clplay(&["k.cl", "--time", "0.1"]).exits(1);
    let row = |start: &str| run.stdout.lines().find(|line| line.starts_with(start)).unwrap_or_default();
    assert!(row("  variant").contains("median"), "{}", run.stdout);
    assert!(row("✓ squares").ends_with("baseline"));
    assert!(row("✗ cubes").ends_with("6 of 8 differ, first at out[2]"));
    assert!(row("✓ again").contains("s  "));
    assert!(run.stdout.contains("0 1 4 9 16 25 36 49") && run.stderr.contains("k.cl:2:"));
    assert!(!(run.stdout + &run.stderr).contains(['\x1b', '\r']));
}

#[test]
fn a_closed_pipe_ends_a_run_and_a_watch_quietly() {
    let project = Project::with(SQUARES);
    for args in [&["run", "k.cl", "--once"][..], &["run", "k.cl", "--once", "--watch"], &["man"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Finished::from(project.command(args).stdout(writer).output().unwrap()).exits(0);
        assert_eq!(run.stderr, "");
    }
    wait_until("the workers are gone", || project.is_clean());
}

#[test]
fn a_result_that_cannot_be_written_is_a_failure() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let run = Project::with(SQUARES).command(&["run", "k.cl", "--once"]).stdout(full).output().unwrap();
    assert!(Finished::from(run).exits(2).stderr.contains("cannot write to standard output"));
}

#[test]
fn a_wrong_command_line_is_named_in_json_too() {
    let project = Project::with(SQUARES);
    for (args, words) in [
        (&["--time", "0"][..], "above 0"),
        (&["--tim", "1"], "--tim"),
        (&["--once", "--fail-slower", "5"], "--once"),
        (&["none.cl"], "none.cl"),
        (&["-k", "sqares"], "did you mean `squares`?"),
    ] {
        let run = project.run(args).exits(2);
        run.says(words);
        assert_eq!([&run.json()["schema"], &run.json()["variants"]], [&json!(1), &json!([])]);
    }
    assert!(project.clplay(&["devcies"]).exits(2).stderr.contains("clplay devices"));
    assert!(project.clplay(&[]).exits(2).stderr.contains("clplay run FILE"));
}

#[test]
fn test_runs_every_file_and_skips_what_the_device_cannot() {
    let project = Project::new();
    project.write("good/deep/squares.cl", SQUARES);
    project.write("good/notes.txt", "no kernel");
    project.write("good/pipes.cl", "kernel void k(write_only pipe int p) { int x = 1; write_pipe(p, &x); }");
    project.write("wrong.cl", SQUARES.replace("= i * i;", "= i;"));
    assert!(project.clplay(&["test", "good"]).exits(0).stdout.ends_with("1 passed, 0 failed, 1 skipped\n"));
    let all = project.clplay(&["test", "."]).exits(1);
    assert!(all.stdout.contains("FAILED  ") && all.stdout.ends_with("1 passed, 1 failed, 1 skipped\n"));
    let skipped = project.clplay(&["test", "good/pipes.cl", "--json"]).exits(3);
    assert_eq!(skipped.column("status"), ["skipped"]);
    project.clplay(&["test", "nowhere"]).exits(2);
}

#[test]
fn the_help_the_manual_and_the_completions_know_every_flag() {
    let project = Project::new();
    let help = project.clplay(&["--help"]).exits(0).stdout;
    let flags: Vec<&str> = help.split([' ', '\n', ',']).filter(|word| word.starts_with("--")).collect();
    assert!(flags.contains(&"--fail-slower"));
    let manual = project.clplay(&["man"]).exits(0).stdout.replace("\\-", "-");
    let completions = project.clplay(&["completions", "bash"]).exits(0).stdout;
    let page = include_str!("../../docs/command-line.md");
    for flag in flags {
        assert!(manual.contains(flag) && completions.contains(flag), "{flag}");
        assert!(page.contains(flag), "docs/command-line.md lacks {flag}");
    }
}

#[test]
fn every_json_field_is_documented() {
    let page = include_str!("../../docs/command-line.md");
    let result: Value = Project::with(SQUARES).once(&[]).exits(0).json();
    for object in [&result, &result["device"], &result["variants"][0], &result["variants"][0]["steps"][0]] {
        for field in object.as_object().unwrap().keys() {
            assert!(page.contains(&format!("`{field}`")), "docs/command-line.md lacks `{field}`");
        }
    }
}
