//! The rounds of a `repeat` on a real device: as frames in the UI, and when there are none.

use crate::support::Project;
use crate::terminal::Terminal;

/// Each round depends on the last and on the counter.
const SOURCE: &str = "\
//@ let rounds = 5
//@ global 16
//@ arg now[16]
//@ arg next[16]
//@ scratch next
//@ setup start
//@ repeat rounds as t
//@   run mix_in
//@   swap now, next
//@ end
kernel void start(global uint *now) { now[get_global_id(0)] = get_global_id(0); }
kernel void mix_in(global const uint *now, global uint *next, uint t) {
    int i = get_global_id(0);
    next[i] = 3 * now[i] + now[(i + 1) % 16] + t;
}
";

#[test]
fn each_frame_equals_a_plain_run_of_that_many_rounds() {
    let project = Project::portable_with(SOURCE);
    let mut ui = Terminal::open(&project, &["k.cl", "--once"], (80, 24));
    ui.shows(&["space plays the rounds"]);
    for round in [0, 2, 3, 5] {
        ui.press(&format!("G{round}\r")).shows(&[&format!("round {round} of 5")]);
        ui.press("s\r").shows(&[&format!("wrote now_{round}.npy")]);
        project.once(&["-e", &format!("let rounds = {round}"), "--dump", "dump"]).exits(0);
        let [frame, plain] = [&format!("now_{round}.npy"), "dump/mix_in/now.npy"]
            .map(|file| std::fs::read(project.path(file)).unwrap());
        assert_eq!(frame, plain, "round {round}");
    }
    ui.press("G0\r").shows(&["round 0 of 5"]);
    ui.press(" ").shows(&["‖ round 5 of 5"]);
}

#[test]
fn every_command_takes_a_repeat_of_no_rounds() {
    let project = Project::portable_with(&SOURCE.replace("rounds = 5", "rounds = 0"));
    let command = |args: &[&str]| project.clplay(&[args, &["k.cl", "--json"]].concat());
    let profiled = command(&["profile", "-e", "expect now = i"]).exits(0);
    profiled.says("nothing is launched or timed");
    assert_eq!(profiled.variant("mix_in")["profile"]["totals"]["global_load_sectors"], 0);
    command(&["debug", "--at", "14"]).says("`mix_in` is never launched");

    let bare = SOURCE.replace("rounds = 5", "rounds = 0").replace("//@ setup start\n", "");
    project.write("k.cl", bare.replace("arg now[16]", "arg now[16] = iota"));
    command(&["check"]).exits(0).says("there is no launch to check");
    command(&["debug", "--why", "now[1]"]).exits(1).says("no replay, as nothing is launched");
}
