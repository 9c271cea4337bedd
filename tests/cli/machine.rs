//! Faults of the machine are named as such, and never held against the kernel.

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::runtimes::on_new_pocl;
use crate::support::{BINARY, Finished, Project};

const KERNEL: &str = "//@ global 64K\n//@ arg out[64K]\n//@ expect out = i
kernel void k(global int *out) { out[get_global_id(0)] = get_global_id(0); }";
const RUN: &[&str] = &["run", "k.cl", "--once", "--json", "--no-cache"];
const SWEEP: &[&str] = &["run", "k.cl", "--once", "--no-cache", "-e", "define A in 1, 2, 3"];
const CHECK: &[&str] = &["check", "k.cl", "--builtin", "--no-cache"];
const TEST: &[&str] = &["test", "k.cl", "--no-cache"];
const FILL: &str = "mount -t tmpfs -o size=4k none \"$TMPDIR\" && head -c 4096 /dev/zero > \"$TMPDIR/all\"";

/// Runs clplay after these shell commands, which may mount what only it will see. `None` where the system
/// allows no such namespace.
fn after_mounting(project: &Project, mounts: &str, args: &[&str]) -> Option<Finished> {
    let unshare = |script: &str| {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", script, BINARY]).args(args);
        command.current_dir(project.path("")).envs(project.variables().iter().cloned()).output().ok()
    };
    if !unshare(mounts).is_some_and(|trial| trial.status.success()) {
        // The test harness would hide `eprintln!`.
        let _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipped a test, as `unshare` cannot mount here\n",
        );
        return None;
    }
    unshare(&format!("{mounts} && exec \"$0\" \"$@\"")).map(Finished::from)
}

fn with_largest_file(project: &Project, kib: u64, args: &[&str]) -> Finished {
    let (mut command, limit) =
        (project.command(args), libc::rlimit { rlim_cur: kib << 10, rlim_max: kib << 10 });
    // SAFETY: `setrlimit` may be called between a fork and an exec, and the limit lives through the call.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
            Ok(())
        })
    };
    command.output().unwrap().into()
}

#[track_caller]
fn assert_blames(finished: Finished, cause: &str, fix: &str) {
    let finished = finished.exits(3);
    let text = finished.stdout + &finished.stderr;
    assert!(text.contains(cause) && text.contains(fix), "{text}");
    assert!(["crash", "no OpenCL", "reinstall"].iter().all(|wrong| !text.contains(wrong)), "{text}");
}

#[test]
fn a_temporary_folder_that_is_full_or_noexec_is_named() {
    let project = Project::with(KERNEL);
    let mount = |options: &str| format!("mount -t tmpfs -o {options} none \"$TMPDIR\"");
    for (mounts, args, cause) in [
        (FILL.to_owned(), RUN, "is full"),
        (FILL.to_owned(), &["doctor"], "is full"),
        (FILL.to_owned(), &["check", "k.cl"], "is full"),
        (mount("size=64k"), SWEEP, "is full"),
        (mount("nr_inodes=6"), RUN, "is full"),
        (mount("nr_inodes=9"), RUN, "is full"),
        (mount("nr_inodes=10"), RUN, "is full"),
        (mount("nr_inodes=12"), RUN, "is full"),
        (mount("nr_inodes=19"), RUN, "is full"),
        (mount("nr_inodes=20"), RUN, "is full"),
        (mount("noexec"), RUN, "is mounted `noexec`"),
    ] {
        let Some(finished) = after_mounting(&project, &mounts, args) else { return };
        assert_blames(finished, cause, "set TMPDIR");
    }
}

#[test]
fn a_full_cache_is_named_and_fails_nothing() {
    let project = Project::portable_with(KERNEL).env("CLPLAY_CACHE_DIR", "../cache");
    let mounts = FILL.replace("$TMPDIR", "../cache");
    if let Some(run) = after_mounting(&project, &mounts, &RUN[..4]) {
        run.exits(0).says("cache: No space left");
    }
}

#[test]
fn a_missing_linker_is_named() {
    let project = Project::with(KERNEL).env("PATH", "/nowhere");
    for args in [CHECK, &["doctor"], &["mark", "k.cl", "k.cl", "--no-cache"]] {
        assert_blames(project.clplay(args), "needs the linker `ld`", "install binutils");
    }
}

#[test]
#[ignore = "needs PoCL 7"]
fn a_launch_that_fails_for_want_of_its_library_is_no_crash_on_new_pocl() {
    let project = on_new_pocl();
    project.write("k.cl", KERNEL);
    if let Some(run) = after_mounting(&project, "mount -t tmpfs -o noexec none \"$TMPDIR\"", RUN) {
        assert_blames(run, "is mounted `noexec`", "set TMPDIR");
    }
    assert_blames(project.env("PATH", "/nowhere").clplay(RUN), "needs the linker", "install binutils");
}

#[test]
fn a_file_size_limit_is_named_whatever_runs_into_it() {
    // In turn: the worker's status, PoCL's files, and the buffer.
    let (pocl, any) = (Project::with(KERNEL).env("CLPLAY_WHOLE_HEADER", 1), Project::portable_with(KERNEL));
    for (project, kib, args) in
        [(&pocl, 0, RUN), (&pocl, 0, &["doctor"]), (&pocl, 512, TEST), (&any, 128, RUN)]
    {
        let cause = format!("the file-size limit (`ulimit -f`) is only {kib} KiB");
        assert_blames(with_largest_file(project, kib, args), &cause, "ulimit -f");
    }
    let input = [RUN, &["-e", "arg out[4M] = zeros"]].concat();
    assert_blames(with_largest_file(&any, 8192, &input), "is only 8192 KiB", "ulimit -f unlimited");
}

/// PoCL writes out what it has read, so the limit shows that it has not come to its whole header.
fn a_build_reads_only_the_declarations_that_it_needs(project: Project) {
    let source = "//@ global 1\n//@ expect out = 8 + 3 + 2 + 1
        #define JOIN(a, b) a##b
        kernel void k(global int *out) {
            int unused = 1 / 0;

            *out = 0 +
                __LINE__ + JOIN(convert_, int)(3.5f) + OP(1, 2) + (ilogb(0.0f) == FP_ILOGB0);
        }";
    project.write("k.cl", source);
    let run = with_largest_file(&project, 512, &[RUN, &["-D", "OP=max"]].concat()).exits(0);
    assert_eq!(run.says("division by zero")["line"], 5);
}

#[test]
fn pocl_is_spared_most_of_its_header() {
    a_build_reads_only_the_declarations_that_it_needs(Project::new());
}

#[test]
#[ignore = "needs PoCL 7"]
fn most_of_the_header_is_spared_on_new_pocl() {
    a_build_reads_only_the_declarations_that_it_needs(on_new_pocl());
}

#[test]
fn a_wrong_kernel_is_still_blamed_on_a_machine_with_limits() {
    let project = Project::with(
        "//@ global 1\n//@ arg out[1]
        kernel void k(global int *out) { printf(\"File too large\\n\"); *out = *(volatile global int *)8; }",
    );
    assert_eq!(with_largest_file(&project, 3072, RUN).exits(1).column("status"), ["crash"]);
    project.write("k.cl", "kernel void k(global int *out) { *out = \"File too large\" }");
    assert_eq!(with_largest_file(&project, 3072, RUN).exits(1).column("status"), ["build_error"]);
}

#[test]
fn a_short_build_timeout_ends_the_build_and_hides_no_device() {
    let run = Project::with(KERNEL).once(&["--build-timeout", "0.001", "--no-cache"]).exits(1);
    assert_eq!(run.column("status"), ["timeout"]);
    run.says("raise --build-timeout");
}

#[test]
fn a_tune_stops_at_the_machine_and_tries_those_points_again() {
    let project = Project::portable_with(
        "//@ let a in 1, 2\n//@ global 64\n//@ arg out[64]\n//@ arg spare[a == 1 ? 64 : 4M] = zeros\n//@ expect out = i
        kernel void k(global int *out, global const int *spare) { out[get_global_id(0)] = get_global_id(0) + spare[0]; }",
    );
    let tune = ["tune", "k.cl", "--json", "--time", "1", "--journal", "journal"];
    with_largest_file(&project, 8192, &tune).exits(3).says("file-size limit");
    assert_eq!(project.clplay(&tune).exits(0).column("status"), ["ok", "ok"]);
}

#[test]
fn a_temporary_folder_with_no_room_for_a_folder_is_full() {
    let mount = "mount -t tmpfs -o nr_inodes=1 none \"$TMPDIR\"";
    if let Some(finished) = after_mounting(&Project::with(KERNEL), mount, RUN) {
        assert_blames(finished, "is full", "free some space");
    }
}
