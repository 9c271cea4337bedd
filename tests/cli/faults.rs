//! Whatever a kernel, a compiler or a driver does, clplay lives on and says who did it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::{BINARY, Finished, Project, in_repository, wait_until};

const SIZES: &str = "//@ global 4\n//@ arg out[4]\n";
const FINE: &str = "kernel void fine(global int *out) { out[get_global_id(0)] = 1; }\n";
const SPIN: &str = "kernel void spin(volatile global int *out) { for (;;) out[0] = 1; }\n";
const WILD: &str =
    "kernel void wild(global int *out) { *(volatile global int *)(get_global_id(0) * 4 + 8) = 1; }\n";

/// Harmless kernels with these names.
fn named(names: &[&str]) -> String {
    names.iter().map(|name| FINE.replace("fine", name)).collect()
}

/// Builds a file of `tests/drivers` in the project, and gives the library's path.
pub fn build_library(project: &Project, source: &str, name: &str, options: &[&str]) -> String {
    let (source, library) = (in_repository("tests/drivers").join(source), project.path(name));
    let mut cc = Command::new("cc");
    assert!(
        cc.args(["-shared", "-fPIC", "-o"])
            .args([&library, &source])
            .args(options)
            .status()
            .unwrap()
            .success()
    );
    library.display().to_string()
}

/// A project whose driver takes the cues that `faulty_loader.c` lists.
pub fn with_faulty_loader(source: &str) -> Project {
    behind_loader(Project::with(source), "faulty_loader.c")
}

/// Puts a file of `tests/drivers` in front of the real loader.
pub fn behind_loader(project: Project, file: &str) -> Project {
    let options = ["-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-ldl"];
    let library = build_library(&project, file, "loader.so", &options);
    project.env("CLPLAY_OPENCL_LIBRARY", library)
}

/// A clplay in the background. It is killed if its test fails.
struct Background(Option<Child>);

impl Background {
    fn start(project: &Project, args: &[&str]) -> Self {
        Self::of(project.command(&[&["run", "k.cl", "--json", "--once"], args].concat()))
    }

    fn of(mut command: Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    fn finish(mut self) -> Finished {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = (child.kill(), child.wait());
        }
    }
}

fn send(signal: i32, process: u32) {
    // SAFETY: `kill` touches no memory, and the process is one that this test started.
    assert_eq!(unsafe { libc::kill(process as i32, signal) }, 0);
}

/// Waits for a launch of `kernel`, counted from 0, and gives the worker that makes it.
fn launcher(project: &Project, kernel: &str, launch: usize) -> u32 {
    let read = || std::fs::read_to_string(project.path(kernel)).ok()?.lines().nth(launch)?.parse().ok();
    wait_until("the kernel is launched", || read().is_some());
    read().unwrap()
}

fn crashes_stay_with_their_kernels(on: fn(Project) -> Project) {
    let trap = "kernel void trap(global int *out) { __builtin_trap(); }\n";
    let project = on(Project::with(&[SIZES, WILD, FINE, trap, SPIN, &named(&["last"])].concat()));
    let run = project.run(&["--time", "0.1", "--timeout", "2"]).exits(1);
    assert_eq!(run.column("status"), ["crash", "ok", "crash", "timeout", "ok"]);
    assert_eq!(run.says("`wild` crashed with a segmentation fault")["line"], 3);
    assert!(!run.says("`trap` crashed")["message"].to_string().contains("bug report"));
    assert_eq!(run.says("`spin` timed out: it did not finish within 2 s")["line"], 6);
    assert!(run.variant("last")["time_ns"]["median"].is_number());
    assert!(project.is_clean());

    let steps = "//@ variant steps\n//@ repeat 5\n//@ run fine\n//@ end\n//@ run wild\n//@ run fine\n\
        //@ variant prepared\n//@ setup wild\n//@ run fine\n";
    project.write("k.cl", [SIZES, steps, FINE, WILD].concat());
    let run = project.once(&[]).exits(1);
    assert_eq!(run.says("`wild` crashed")["variants"][0], "steps");
    assert_eq!(
        run.says("`wild` crashed with a segmentation fault (SIGSEGV) in the setup")["variants"][0],
        "prepared"
    );
}

#[test]
fn a_crash_is_pinned_on_its_kernel_and_the_rest_is_timed() {
    crashes_stay_with_their_kernels(|project| project);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn a_crash_is_pinned_on_its_kernel_on_intel() {
    crashes_stay_with_their_kernels(Project::on_intel);
}

fn compiler_crashes_cost_one_variant(on: fn(Project) -> Project) {
    let pragmas = "//@ define WAY in 1, 2, 3\n#if WAY == 1\n#pragma clang __debug crash\n\
        #elif WAY == 2\n#pragma clang __debug llvm_fatal_error\n#endif\n";
    let project = on(Project::with(&[SIZES, pragmas, FINE].concat()));
    let run = project.once(&[]).exits(1);
    assert_eq!(run.column("status"), ["crash", "crash", "ok"]);
    run.says("while building, the compiler crashed");
    run.says("(SIGABRT): LLVM ERROR");
    assert!(project.is_clean());
}

#[test]
fn a_crashing_compiler_costs_one_variant() {
    compiler_crashes_cost_one_variant(|project| project);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn a_crashing_compiler_costs_one_variant_on_intel() {
    compiler_crashes_cost_one_variant(Project::on_intel);
}

#[test]
fn building_has_a_time_limit_of_its_own() {
    let project = with_faulty_loader(&[SIZES, &named(&["compiler_is_slow"])].concat());
    project.once(&["--timeout", "2"]).exits(0);

    project.write("k.cl", [SIZES, &named(&["compiler_hangs"])].concat());
    let run = project.once(&["--build-timeout", "5"]).exits(1);
    assert_eq!(run.column("status"), ["timeout"]);
    run.says("while building, the compiler did not finish within 5 s");
    assert!(project.is_clean());
}

#[test]
fn a_drivers_refusal_or_exit_is_told_with_this_runs_numbers() {
    let kernels = named(&["refused", "starved", "odd_code", "driver_exits", "late_crash", "fine"]);
    let run =
        with_faulty_loader(&[SIZES, &kernels].concat()).run(&["--local", "2", "--time", "0.1"]).exits(2);
    assert_eq!(
        run.column("status"),
        ["launch_error", "launch_error", "launch_error", "crash", "crash", "ok"]
    );
    run.says("refuses to launch `refused` with global size 4 and local size 2 (CL_OUT_OF_RESOURCES)");
    run.says("ran out of memory for 16 B of buffers");
    run.says("(error -12345)");
    run.says("`driver_exits` made the driver exit with status 7: no more");
    run.says("`late_crash` made the driver abort (SIGABRT) while it was being timed");
    assert!(run.variant("fine")["time_ns"]["median"].is_number());
}

#[test]
fn broken_runtimes_do_not_hide_a_good_one() {
    let project = Project::with(&[SIZES, FINE].concat());
    for (name, fault) in
        [("exits", "_exit(3)"), ("crashes", "__builtin_trap()"), ("hangs", "for (;;) pause()")]
    {
        let library =
            build_library(&project, "dead_runtime.c", &format!("{name}.so"), &[&format!("-DFAULT={fault}")]);
        project.write(&format!("vendors/{name}.icd"), library);
    }
    project.write("vendors/missing.icd", "libmissing.so");
    project.write("vendors/pocl.icd", std::fs::read("/etc/OpenCL/vendors/pocl.icd").unwrap());
    let vendors = project.path("vendors");
    let project = project.env("OCL_ICD_VENDORS", vendors.display());
    let run = project.once(&[]).exits(0);
    for words in [
        "exits.so exited with status 3",
        "crashes.so crashed",
        "hangs.so hangs",
        "libmissing.so is registered but",
    ] {
        assert_eq!(run.says(words)["severity"], "warning");
    }
    assert!(project.is_clean());
}

#[test]
fn a_worker_killed_from_outside_gets_one_more_try() {
    let project = with_faulty_loader(&[SIZES, &named(&["stalls_once"]), SPIN, FINE].concat());
    let clplay = Background::start(&project, &["--timeout", "600"]);
    for (kernel, launch) in [("stalls_once", 0), ("spin", 0), ("spin", 1)] {
        send(libc::SIGKILL, launcher(&project, kernel, launch));
    }
    let run = clplay.finish().exits(1);
    assert_eq!(run.column("status"), ["ok", "crash", "ok"]);
    run.says("`spin` was killed from outside, perhaps for lack of memory");
}

#[test]
fn running_out_of_memory_costs_one_variant() {
    let large = "//@ kernel large\n//@ arg a[200M]\n//@ arg b[200M]\n//@ arg c[200M]\n\
        kernel void large(global int *a, global int *b, global int *c) { a[0] = b[0] = c[0] = 1; }\n";
    let project = Project::with(&[SIZES, large, FINE].concat())
        .env("MALLOC_ARENA_MAX", 1)
        .env("RAYON_NUM_THREADS", 2)
        .env("POCL_MAX_PTHREAD_COUNT", 2);
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -v 2000000 && exec \"$0\" run k.cl --once --json", BINARY]);
    limited.current_dir(project.path("")).envs(project.variables().iter().cloned());
    let run = Finished::from(limited.output().unwrap()).exits(2);
    assert_eq!(run.column("status"), ["launch_error", "ok"]);
    run.says("use smaller sizes");
}

#[test]
fn a_flood_of_printf_is_cut() {
    let flood = "//@ kernel flood\n//@ global 64K\n//@ local 64\n\
        kernel void flood() { printf(\"work-item %d has rather a lot to say\\n\", (int)get_global_id(0)); }\n\
        //@ kernel endless\nkernel void endless() { for (;;) printf(\"again\\n\"); }\n";
    let run = Project::with(&[SIZES, flood, FINE].concat()).once(&["-k", "flood", "-k", "fine"]).exits(0);
    let printed = run.variant("flood")["printf"].as_str().unwrap().to_owned();
    assert!(printed.starts_with("work-item ") && printed.contains("[output truncated: "));
    assert!(printed.len() < (1 << 20) + 100);
    assert_eq!(run.variant("fine")["printf"], "");
    let run =
        Project::with(&[SIZES, flood, FINE].concat()).once(&["-k", "endless", "--timeout", "1"]).exits(1);
    assert_eq!(run.column("status"), ["timeout"]);
}

#[test]
fn the_next_save_works_after_every_fault() {
    let project = with_faulty_loader(&[SIZES, FINE].concat());
    let mut clplay = Background::start(&project, &["--watch", "--timeout", "600"]);
    let mut lines = BufReader::new(clplay.child().stdout.take().unwrap()).lines();
    let mut next_status = || {
        let outcome: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        outcome["variants"][0]["status"].clone()
    };
    let save = |code: &str| {
        project.write("next", [SIZES, code].concat());
        std::fs::rename(project.path("next"), project.path("k.cl")).unwrap();
    };
    assert_eq!(next_status(), "ok");
    for (code, status) in [
        (WILD.to_owned(), "crash"),
        (format!("#pragma clang __debug crash\n{FINE}"), "crash"),
        (FINE.replace("= 1", "= ;"), "build_error"),
        (FINE.replace("(0)]", "(0) + 1]"), "out_of_bounds"),
        (named(&["driver_exits"]), "crash"),
        (FINE.to_owned(), "ok"),
    ] {
        save(&code);
        assert_eq!(next_status(), status, "{code}");
    }
    // A save does not wait for an endless kernel to time out.
    save(SPIN);
    launcher(&project, "spin", 0);
    save(&named(&["mended"]));
    assert_eq!(next_status(), "ok");
}

#[test]
fn no_signal_leaves_a_worker_or_a_file_behind() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
        let project = with_faulty_loader(&[SIZES, SPIN].concat());
        let mut clplay = Background::start(&project, &["--timeout", "600"]);
        launcher(&project, "spin", 0);
        assert!(!project.is_clean());
        send(signal, clplay.child().id());
        assert_ne!(clplay.finish().code, 0);
        wait_until("nothing is left", || project.is_clean());
        assert!(!project.path("../cache/pocl").exists());
    }
}

#[test]
fn ctrl_c_reports_what_is_known_and_is_no_pass() {
    let source = [SIZES, "//@ expect out = 1\n", &named(&["a", "b", "c"]), SPIN].concat();
    let project = with_faulty_loader(&source);
    let args = ["run", "k.cl", "--json", "--timeout", "600", "--report", "r.md", "--write-directives"];
    let mut clplay = Background::of(project.command(&args));
    launcher(&project, "spin", 0);
    send(libc::SIGINT, clplay.child().id());
    let run = clplay.finish().exits(130);
    assert_eq!(run.column("status"), ["ok", "ok", "ok", "pending"]);
    run.says("interrupted after 3 of 4 variants");
    let (json, a) = (run.json(), run.variant("a"));
    assert!(json["interrupted"] == true && json["exit_code"] == 130, "{json}");
    assert!(
        json["leads"][0]["certainty"] == "unsampled" && a["time_ns"].is_null() && a["launch_ns"].is_u64()
    );
    let report = project.read("r.md");
    assert!(
        report.contains("· Interrupted: 3 of 4") && report.contains("verification launch alone"),
        "{report}"
    );
    assert_eq!(project.read("k.cl"), source);
}

#[test]
fn the_next_run_clears_up_after_one_that_was_killed_with_its_workers() {
    let project = with_faulty_loader(&[SIZES, SPIN].concat());
    let mut clplay = Background::start(&project, &["--timeout", "600"]);
    launcher(&project, "spin", 0);
    send(libc::SIGSTOP, clplay.child().id());
    project.workers().into_iter().for_each(|worker| send(libc::SIGKILL, worker as u32));
    drop(clplay);
    assert!(!project.is_clean());
    // The folder counts as in use until the killed workers have really ended.
    wait_until("nothing is left", || project.clplay(&["devices"]).code == 0 && project.is_clean());
}

#[test]
fn control_sequences_never_reach_the_terminal() {
    const HOSTILE: &str = "\x1b]0;title\x07\x1b[2J\u{9b}31m\x08\u{202e}";
    let project = Project::new();
    let [prints, fails, misdirects, missing] = ["a", "b", "c", "d"].map(|name| format!("{name}{HOSTILE}.cl"));
    let printf = r#"kernel void k() { printf("title\x1b[2J\a\r\xc2\x9b\xff\n"); }"#;
    project.write(&prints, format!("//@ global 1\n#warning \"{HOSTILE}\"\n{printf} // {HOSTILE}"));
    project.write(&fails, format!("#error {HOSTILE}\n#include \"{HOSTILE}.h\"\n{FINE}"));
    project.write(&misdirects, format!("//@ arg out = file(\"{HOSTILE}.csv\") // {HOSTILE}\n{FINE}"));
    let mut commands: Vec<Vec<&str>> = vec![vec!["test", "."], vec!["run", &prints, &fails, "--once"]];
    commands.extend([&prints, &misdirects, &missing].map(|file| vec!["run", file, "--once"]));
    commands.extend([&prints, &fails].map(|file| vec!["check", file, "--json"]));
    commands.extend([
        vec!["run", &prints, "-k", HOSTILE],
        vec!["run", &prints, "-e", HOSTILE],
        vec!["new", HOSTILE],
    ]);
    for args in commands {
        let Finished { stdout, stderr, .. } = project.clplay(&args);
        let shown = stdout + &stderr;
        assert!(!shown.is_empty());
        let steers = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{202e}';
        assert!(!shown.contains(steers), "{args:?} shows {shown:?}");
    }
}
