//! `clplay tune` on a real device. `src/run/tests/tuning.rs` and `journal.rs` have the many cases.

use serde_json::json;

use crate::support::{Project, wait_until};

/// Its time goes with `rounds`. Mode 1 is wrong, 2 leaves out its work and races, and 3 never ends.
const KERNEL: &str = "//@ global 64
//@ local 64
//@ arg out[64]
//@ expect out = 7
kernel void k(global volatile int *out, int rounds, int mode) {
    int i = get_global_id(0);
    for (int j = 0; mode == 3 || j < (mode ? 0 : rounds); j++) out[i] = j;
    out[i] = mode == 1 ? 0 : 7;
    if (mode == 2) out[i ^ 1] = out[i];
}
";

#[test]
fn the_winner_is_right_and_free_of_races_and_is_kept() {
    let sweeps =
        "//@ let rounds in 20000, 1\n//@ let mode in 0, 1, 2, 3\n//@ where rounds > 1 || mode == 0\n";
    let project = Project::portable_with(&format!("{sweeps}{KERNEL}"));
    let args = ["tune", "k.cl", "--json", "--report", "r.md", "--write-directives"];
    let tune = &project.clplay(&args).exits(0).json()["tune"];
    assert_eq!([&tune["space"], &tune["tried"], &tune["checked"]], [&json!(5), &json!(5), &json!(true)]);
    assert_eq!(tune["best"], json!({"name": "k[rounds=1,mode=0]", "params": {"rounds": 1, "mode": 0}}));
    let fates: Vec<_> = tune["points"].as_array().unwrap().iter().map(|own| &own["fate"]).collect();
    assert!(fates.contains(&&json!("cut_short")) && fates.contains(&&json!("wrong")), "{tune}");
    assert!(project.read("r.md").contains("Tried 5 of 5 points"));
    assert_eq!(project.once(&[]).exits(0).column("name"), ["k"]);
    assert!(project.read("k.cl").contains("//@ let rounds = 1\n"));
}

#[test]
fn a_killed_tune_goes_on_from_its_journal() {
    let project = Project::portable_with(&format!("//@ let rounds in 1 to 500\n//@ let mode = 0\n{KERNEL}"));
    let args = ["tune", "k.cl", "--journal", "j"];
    let mut child = project
        .command(&[&args[..], &["--points", "500"]].concat())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let tried =
        || std::fs::read_to_string(project.path("j")).unwrap_or_default().matches("\"tried\"").count();
    wait_until("three points are recorded", || tried() >= 3);
    child.kill().unwrap();
    child.wait().unwrap();
    let (before, points) = (tried(), (tried() + 2).to_string());
    let finished = project.clplay(&[&args[..], &["--points", &points, "--time", "1"]].concat()).exits(0);
    let text = &finished.stdout;
    assert!(
        text.contains(&format!("{before} of them in the journal")) && text.contains("Best: k[rounds="),
        "{text}"
    );
}

#[test]
fn flags_that_make_no_sense_are_refused() {
    let project = Project::with(KERNEL);
    for flags in
        [&["--once"][..], &["--watch"], &["--points", "0"], &["--journal", "r.md", "--report", "r.md"]]
    {
        project.clplay(&[&["tune", "k.cl"], flags].concat()).exits(2);
    }
}
