//! The real UI, in a pseudo-terminal.

use portable_pty::PtySize;

use crate::support::{Project, wait_until};
use crate::terminal::Terminal;

fn kernel(body: &str) -> String {
    format!(
        "//@ let n = 64\n//@ global n\n//@ arg out[n]\nkernel void fill(global int *out) {{\n    int i = get_global_id(0);\n    {body}\n}}\n"
    )
}

#[test]
fn save_error_fix_and_quit() {
    let project = Project::with(&kernel("out[i] = 1000 + i;"));
    let mut ui = Terminal::open(&project, &["k.cl", "--time", "0.1"], (160, 48));
    ui.shows(&["save 1", "1/1 ran", "idle", "median", "1003"]);
    assert!(ui.has_sent("\x1b[?2026h"), "`shows` relies on the brackets round each frame");
    project.write("k.cl", kernel("out[i] = oops;"));
    ui.shows(&[
        "save 2",
        "build failed",
        "k.cl:6:14",
        "^^^^ use of undeclared identifier 'oops'",
        "stale, from save 1",
        "1003",
    ]);
    project.write("k.cl", kernel("out[i] = 2000 + i;"));
    let fixed = ui.shows(&["save 3", "idle", "2003*", "vs save 1", "output changed"]);
    assert!(!fixed.contains("stale") && !fixed.contains("oops"));
    ui.press("q").ends_with(0);
    assert!(project.is_clean());
}

#[test]
fn keys_steer_the_run_and_write_it_down() {
    let project = Project::with(&kernel("out[i] = get_local_size(0);"));
    let mut ui = Terminal::open(&project, &["k.cl", "--once"], (80, 24));
    ui.shows(&["int[64]", "idle"]);
    ui.press("+").shows(&["int[128]", "idle"]);
    ui.press("L").shows(&["8/8 ran", "1 of 8", "fill[lx=64]", "idle"]);
    ui.press("u:local 16\r").shows(&["1/1 ran", "min 16  max 16", "idle"]);
    ui.press("w").shows(&["wrote 2 directives"]);
    ui.shows(&["save 2", "1/1 ran", "idle"]);
    assert!(
        project
            .read("k.cl")
            .starts_with("//@ let n = 128\n//@ global n\n//@ arg out[n]\n//@ local 16\nkernel")
    );
    ui.press("s\x7f\x7f\x7fcsv\r").shows(&["wrote out.csv"]);
    assert_eq!(project.read("out.csv"), "16\n".repeat(128));
    ui.press("s\x7f\x7f\x7fcsv\r").shows(&["out.csv already exists"]);
}

#[test]
fn the_best_local_size_is_written_as_a_plain_size() {
    let source = kernel("out[i] = i;").replace("n = 64", "n = 4");
    let project = Project::portable_with(&source);
    let mut ui = Terminal::open(&project, &["k.cl", "--time", "0.05"], (160, 48));
    ui.shows(&["1/1 ran", "idle"]);
    let screen = ui.press("L").shows(&["best local size for fill: ", "idle"]);
    let best = screen.split_once("for fill: ").unwrap().1.split_once(',').unwrap().0;
    ui.press("w").shows(&["save 2", "1/1 ran"]);
    assert_eq!(
        project.read("k.cl"),
        source.replace("kernel void", &format!("//@ local {best}\nkernel void"))
    );
}

#[test]
fn a_tune_passes_over_wrong_points_and_its_winner_is_kept() {
    let space = "//@ let k in 1 to 3\n//@ expect out = 2 * i\n";
    let code = kernel("out[i] = k * i;").replace("*out)", "*out, int k)");
    let project = Project::portable_with(&format!("{space}{code}"));
    let mut ui = Terminal::open(&project, &["k.cl", "--time", "0.05"], (80, 24));
    ui.shows(&["1/3 verified", "idle"]);
    ui.press("T").shows(&["Best: fill[k=2]", "Tried 3 points, of which 2 failed"]);
    ui.shows(&["idle"]);
    ui.press("c").shows(&["the check found no race", "Best: fill[k=2]"]);
    ui.press("w").shows(&["kept fill[k=2]", "save 2", "1/1 verified"]);
    assert_eq!(project.read("k.cl"), space.replace("to 3\n", "to 3\n//@ let k = 2\n") + &code);
}

#[test]
fn groups_under_local_auto_have_the_size_that_the_kernel_has_seen() {
    let project = Project::with(&kernel("out[i] = get_local_size(0);"));
    let mut ui = Terminal::open(&project, &["k.cl", "--once", "--local", "auto"], (80, 24));
    ui.shows(&["int[64]"]);
    let screen = ui.press("o").shows(&["the driver chose", " max "]);
    let after = |words| screen.split_once(words).unwrap().1.split(' ').next().unwrap();
    assert_eq!(after("the driver chose "), after(" max "));
}

#[test]
fn the_editor_opens_at_the_error() {
    let project = Project::portable_with(&kernel("out[i] = oops;")).env("EDITOR", "sh editor.sh");
    project.write("editor.sh", "echo \"$@\" > asked; sed -i s/oops/4242/ \"$2\"");
    let mut ui = Terminal::open(&project, &["k.cl", "--once"], (80, 24));
    ui.shows(&["build failed", "^^^^"]);
    ui.press("e").shows(&["1/1 ran", "max 4242"]);
    assert_eq!(project.read("asked"), "+6 k.cl\n");
}

#[test]
fn an_endless_kernel_is_cancelled_by_a_key_and_a_signal_restores_the_terminal() {
    let project = Project::with(
        "//@ arg gate[1] = zeros\nkernel void stall(volatile global int *gate) { while (!gate[0]) {} }",
    );
    let mut ui = Terminal::open(&project, &["k.cl", "--timeout", "1000"], (80, 24));
    ui.shows(&["stall", "running"]);
    ui.press("x").shows(&["cancelled", "not run"]);
    ui.press("r").shows(&["running"]);
    std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", ui.pid())]).status().unwrap();
    ui.ends_with(143);
    wait_until("nothing is left", || project.is_clean());
}

#[test]
fn a_pinned_save_stays_the_baseline_and_a_check_finds_a_race() {
    let project = Project::portable_with(&kernel("out[i] = 1;"));
    let mut ui = Terminal::open(&project, &["k.cl", "--time", "0.1"], (160, 48));
    ui.shows(&["save 1", "idle"]);
    ui.press("9p").shows(&["pinned", "idle"]);
    project.write("k.cl", kernel("out[i] = 2;"));
    ui.shows(&["save 2", "vs save 1", "idle"]);
    project.write("k.cl", kernel("out[i / 2] = i;"));
    ui.shows(&["save 3", "vs save 1", "idle"]);
    ui.press("c").shows(&["data race", "^^^", "✗ check failed"]);
}

#[test]
fn the_tutorials_hunt_shows_its_screens_and_a_lucky_race_is_found_unasked() {
    let (_, section) = include_str!("../../docs/tutorial.md").split_once("Ask why a value is wrong").unwrap();
    let blocks: Vec<_> =
        section.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
    let project = Project::with(blocks[0]);
    let mut ui = Terminal::open(&project, &["k.cl", "--once"], (80, 24));
    ui.shows(&["8 of 8 differ"]);
    let rows = |block: usize| blocks[block].lines().collect::<Vec<_>>();
    ui.press("\r").shows(&rows(1));
    ui.press("\r").shows(&["out[0] ‹ part[0]", "wrote 16 on line 12", "write 5 of 5"]);
    ui.press("D").shows(&rows(2));
    ui.press("o").shows(&rows(3));
    ui.press("ame + s\r").shows(&["the loop ends", "me + s = 1", " 32 "]);

    let mended = blocks[0].replace("s > 1", "s > 0");
    project.write("k.cl", mended.replace("part[0];", "part[0];\npart[31] = me;"));
    ui.shows(&["✗ check failed on line 15", "▶10", "round 5", "a replay may differ"]);
    project.write("k.cl", mended);
    ui.shows(&["save 3", "1/1 verified", "idle", "of 27, round 5"]);
    ui.press("nnn").shows(&["▶12", "1 of 32 active", "me + s = 1"]);
    ui.press("2").shows(&["checked: clean"]);
}

#[test]
fn a_statement_that_calls_a_helper_has_its_write_marked_and_can_be_stepped_over_or_into() {
    let body = "local int a[64];\na[i] = twice(i + 2);\nout[i] = a[i];";
    let project = Project::portable_with(&format!(
        "//@ local 64\nint twice(int v) {{ return 2 * v; }}\n{}",
        kernel(body)
    ));
    let mut ui = Terminal::open(&project, &["k.cl", "--once"], (80, 24));
    ui.press("D").shows(&["step 1 of 5"]);
    ui.press("g9\r").shows(&["▶ 9", "↓ a[0] = 4"]);
    ui.press("n").shows(&["▶10", "↑ a[0] = 4"]);
    ui.press("\x1b[D").shows(&["▶ 2", "called on line 9"]);
}

#[test]
fn the_debugger_starts_with_the_work_item_of_a_finding() {
    let project =
        Project::portable_with(&format!("//@ local 16\n{}", kernel("out[i + (i == 37) * 64] = 1;")));
    let mut ui = Terminal::open(&project, &["k.cl", "--once"], (80, 24));
    ui.shows(&["work-item 37", "idle"]);
    ui.press("D").shows(&["group 2 of 4", "▶7", "work-item 37, local 5"]);
    ui.press("G1\r").shows(&["group 1 of 4"]);
    ui.press("\x1b").shows(&["┏ Variants"]);
    ui.press("D").shows(&["group 1 of 4"]);

    project.write("k.cl", project.read("k.cl").replace("37", "50"));
    ui.press("2").shows(&["save 2", "work-item 50", "idle"]);
    ui.press("D").shows(&["group 3 of 4", "work-item 50, local 2"]);
}

#[test]
fn the_debugger_shows_an_expression_as_unset_where_its_variable_is() {
    let body = "int x;\nif (i % 3 == 0) x = 2;\nout[i] = 1;";
    let project = Project::portable_with(&format!("//@ local 64\n{}", kernel(body)));
    let mut ui = Terminal::open(&project, &["k.cl", "--once"], (80, 24));
    ui.press("D").shows(&["step 1 of"]);
    ui.press("ax + 1\r").shows(&["x + 1  int"]);
    ui.press("g9\r").shows(&["▶ 9", "3  ·  ·  3  ·  ·  3"]);
}

#[test]
fn the_picker_copies_a_sample_out_and_is_returned_to() {
    let project = Project::portable();
    let mut ui = Terminal::open(&project, &["--once"], (80, 24));
    ui.shows(&["open a kernel", "vec_access"]);
    assert!(!ui.press("\r").shows(&["verified", "idle"]).contains("╭ Source"));
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
    ui.output.lock().unwrap().0.set_size(48.try_into().unwrap(), 160.try_into().unwrap());
    ui.pty.resize(PtySize { rows: 48, cols: 160, ..PtySize::default() }).unwrap();
    ui.shows(&["╭ Source", "Variants", "q back"]);

    project.write("z.cl", kernel("out[i] = 1000 + i;"));
    let copied = std::fs::read_dir(project.path("")).unwrap().map(|file| file.unwrap().file_name()).min();
    ui.press("+q").shows(&["open a kernel", &format!("▸ {}", copied.unwrap().display())]);
    ui.press("\x1b[A\r").shows(&["z.cl", "save 1", "int[64]", "1003"]);
    ui.press("\x03").ends_with(0);
    assert!(project.is_clean());
}

#[test]
fn pictures_use_what_the_terminal_has() {
    let source = "//@ global 16, 16\n//@ view out heatmap\nkernel void k(global int *out) { out[get_global_id(1) * 16 + get_global_id(0)] = get_global_id(0); printf(\"\\033]0;x\\007\"); }";
    let projects = [("NO_COLOR", "1"), ("TERM", "xterm-kitty")]
        .map(|(name, value)| Project::portable_with(source).env(name, value));
    let [plain, mut kitty] =
        projects.each_ref().map(|project| Terminal::open(project, &["k.cl", "--once"], (80, 24)));
    plain.shows(&["░", "█", "out[0, 0] = 0"]);
    assert!(!plain.has_sent("38;") && !plain.has_sent("\x1b]0;"));
    kitty.shows(&["▀", "out[0, 0] = 0", "idle"]);
    assert!(kitty.has_sent("\x1b[>0q") && !kitty.has_sent("\x1b_G") && !kitty.has_sent("48;2;"));
    // Its answers come late, and as keys they would change the run, open the editor and more.
    kitty.press("\x1b]11;rgb:ffff/ffff/eeee\x1b\\\x1bP>|kitty(0.35.2)\x1b\\\x1b[?62;c");
    wait_until("the theme is light", || kitty.has_sent("48;2;252;252;250"));
    wait_until("pixels are sent", || kitty.has_sent("\x1b_G"));
    kitty.press(":expect out = row\r").shows(&["got", "want", "240 wrong", "transposed"]);
    kitty.press("uu").shows(&["there is no directive to undo", "1/1 ran", "┏ Variants"]);
}

#[test]
fn the_profile_follows_each_save_and_draws_the_picked_line() {
    let source = |stride: usize| {
        format!(
            "//@ global 64\n//@ local 64\n//@ arg in[2048] = iota\n//@ arg out[64]\n\
             kernel void gather(global const int *in, global int *out) {{\n\
             int i = get_global_id(0);\nint value = in[{stride} * i];\nout[i] = value;\n}}\n"
        )
    };
    let project = Project::portable_with(&source(32));
    let mut ui = Terminal::open(&project, &["k.cl", "--once"], (160, 48));
    ui.shows(&["idle", "▲7 ███"]);
    ui.press("0").shows(&[
        "NVIDIA",
        "global load in[32 * i]",
        "32 lanes read 128 bytes in 32 sectors (ideal 4)",
    ]);
    ui.press("M").shows(&["64 lanes read 256 bytes in 64 sectors (ideal 4)"]);
    project.write("k.cl", source(1));
    let mended = ui.shows(&["save 2", "global load in[1 * i]", "64 lanes read 256 bytes in 4 sectors"]);
    assert!(!mended.contains("▲7") && !mended.contains("stale"), "{mended}");
    ui.press("\x1b[B").shows(&["▸8", "64 lanes write 256 bytes in 4 sectors"]);
    ui.press("q").ends_with(0);
    assert!(project.is_clean());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn the_device_is_switched_live() {
    let project = Project::with(&kernel("out[i] = i;")).beside_intel();
    let mut ui = Terminal::open(&project, &["k.cl", "--once"], (160, 48));
    ui.shows(&["(PoCL)", "1/1 ran", "idle"]);
    ui.press("d\x1b[B\x1b[B\r").shows(&["2 devices", "fill@0", "fill@1", "1/2 verified, 1 baseline"]);
}

/// The short form of the soak benchmark.
#[test]
fn a_seeded_mix_of_bad_saves_never_ends_the_ui_or_mislabels_a_result() {
    const KINDS: [(&str, &str); 5] = [
        ("out[i] = tag;", "1/1 ran"),
        ("out[i] = ;", "build failed"),
        ("*(volatile global int *)(size_t)(8 * i + 8) = tag;", "crash"),
        ("for (out[i] = 1; ((volatile global int *)out)[i];) {}", "timeout"),
        ("out[i + 1] = tag;", "wrote out[64]"),
    ];
    let source = |save: usize, body: &str| {
        format!("//@ let tag = {}\n{}", 7000 + save, kernel(body).replace("int *out", "int *out, int tag"))
    };
    let project = Project::with(&source(0, KINDS[0].0));
    let mut ui = Terminal::open(&project, &["k.cl", "--once", "--timeout", "1"], (160, 48));
    let descriptors = |ui: &Terminal| std::fs::read_dir(format!("/proc/{}/fd", ui.pid())).unwrap().count();
    ui.shows(&["1/1 ran", "idle"]);
    wait_until("the spare is there", || project.workers().len() == 2);
    let at_first = descriptors(&ui);
    let mut kinds: Vec<usize> = (0..15).map(|save| save % KINDS.len()).collect();
    fastrand::Rng::with_seed(5).shuffle(&mut kinds);
    for (kind, save) in kinds.into_iter().chain([0]).zip(1..) {
        project.write("k.cl", source(save, KINDS[kind].0));
        let (values, stale) = (format!("max {}", 7000 + save), "Buffers [stale");
        let (right, wrong) = if kind == 0 { (values.as_str(), stale) } else { (stale, values.as_str()) };
        let screen = ui.shows(&[&format!("let tag = {}", 7000 + save), KINDS[kind].1, "idle", right]);
        assert!(!screen.contains(wrong), "{screen}");
    }
    wait_until("nothing has leaked", || project.workers().len() == 2 && descriptors(&ui) <= at_first + 2);
    ui.press("q").ends_with(0);
    assert!(project.is_clean());
}
