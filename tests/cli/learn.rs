//! `clplay learn`: a student's folder, the check of a course, and the course's UI.

use std::process::Stdio;

use serde_json::Value;

use crate::support::{Finished, Project};
use crate::terminal::Terminal;

const PROGRESS: &str = "mine/clplay-progress.toml";
const GAP: &str = "// Your code.";
const RIGHT: &str = "out[i] = n - i;";
const RIGHT_AT_64: &str = "out[i] = 64 - i;";

fn exercise(body: &str) -> String {
    format!(
        "// Count down.
//
// Start at n.

//@ let n = 64
//@ vary n = 100 to 200
//@ global n
//@ arg out[n]
//@ expect out = n - i

kernel void count(global int *out, int n) {{
    int i = get_global_id(0);
    {body}
}}
"
    )
}

/// The exercises `first` and `second` in the folder `week`.
fn with_course(project: Project) -> Project {
    project.write("week/course.toml", "format = 1\ntitle = \"Week 1\"\nexercises = [\"first\", \"second\"]");
    for name in ["first", "second"] {
        let hints = "//@ hint \"Subtract.\"\n//@ hint \"Use n.\"\n";
        project.write(&format!("week/{name}.cl"), exercise(GAP) + hints);
        project.write(&format!("week/solutions/{name}.cl"), exercise(RIGHT));
    }
    project
}

fn learn(project: &Project, args: &[&str]) -> Finished {
    project.clplay(&[&["learn", "mine", "--json"], args].concat())
}

fn of_exercises(finished: &Finished, field: &str) -> Vec<Value> {
    finished.json()["exercises"].as_array().unwrap().iter().map(|own| own[field].clone()).collect()
}

#[test]
fn several_at_once_set_the_built_in_course_up_without_a_device() {
    let project = Project::new().without_devices();
    let start = || project.command(&["learn", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let runs =
        [start(), start(), start()].map(|child| Finished::from(child.wait_with_output().unwrap()).exits(0));
    assert!(runs.iter().all(|run| run.stdout == runs[0].stdout));
    assert!(of_exercises(&runs[0], "solved").iter().all(|solved| solved == false));
    assert!(of_exercises(&runs[0], "file").contains(&"clplay-course/row_max.cl".into()));
    for file in of_exercises(&runs[0], "file") {
        let text = project.read(file.as_str().unwrap());
        assert!(text.contains("kernel void") && !text.contains("//@ hint"), "{text}");
    }
    let inside = project.command(&["learn"]).current_dir(project.path("clplay-course")).output().unwrap();
    assert!(Finished::from(inside).exits(0).stdout.contains(": 0 of "));
    assert!(!project.path("clplay-course/clplay-course").exists());
}

#[test]
fn solved_is_true_to_the_files() {
    let project = with_course(Project::portable());
    let cheat = exercise("out[i] = 7;").replace("out = n - i", "out = 7");
    project.write("mine/first.cl", exercise(RIGHT));
    project.write("mine/second.cl", &cheat);
    assert_eq!(of_exercises(&learn(&project, &["--course", "week"]).exits(0), "solved"), [true, false]);
    assert_eq!(project.read("mine/second.cl"), cheat);

    // The course and the marks are remembered, whatever line ends an editor leaves.
    let project = project.without_devices();
    project.write("mine/first.cl", exercise(RIGHT).replace('\n', "\r\n"));
    assert_eq!(of_exercises(&learn(&project, &[]).exits(0), "solved"), [true, false]);
    project.write("week/first.cl", exercise(GAP).replace("= n - i", "= n + i"));
    assert_eq!(of_exercises(&learn(&project, &[]).exits(3), "solved"), [false, false]);
    std::fs::remove_file(project.path("mine/second.cl")).unwrap();
    learn(&project, &[]);
    assert_eq!(project.read("mine/second.cl"), exercise(GAP));
}

#[test]
fn a_damaged_or_newer_progress_file_loses_nothing() {
    let project = with_course(Project::new().without_devices());
    learn(&project, &["--course", "week"]).exits(0);
    project.write(PROGRESS, "format = 2\nexercises = 7");
    learn(&project, &["--course", "week"]).exits(2).says("use a newer clplay");
    assert_eq!(project.read(PROGRESS), "format = 2\nexercises = 7");

    project.write(PROGRESS, "format = 1\ncourse = \"/ho");
    learn(&project, &[]).exits(2).says("name your course again");
    learn(&project, &["--course", "week"]).exits(0).says("clplay-progress.toml is damaged");
    assert_eq!(project.read(&format!("{PROGRESS}.1.bak")), "format = 1\ncourse = \"/ho");
    assert_eq!(learn(&project, &[]).exits(0).json()["title"], "Week 1");
    learn(&project, &["--check", "--only", "frist"]).exits(2).says("did you mean `first`?");

    std::fs::rename(project.path("week"), project.path("moved")).unwrap();
    learn(&project, &[]).exits(2).says("say where it is now");
    learn(&project, &["--course", "moved"]).exits(0);
    learn(&project, &[]).exits(0);
}

#[test]
fn a_bare_folder_is_a_course_and_the_student_gets_only_what_its_exercises_need() {
    let project = Project::new().without_devices();
    project.write("week/b.cl", "//@ arg in = file(\"data/in.csv\")\n#include \"common.h\"\n");
    for name in ["a.cl", "common.h", "data/in.csv", "marks.csv", "solutions/a.cl"] {
        project.write(&format!("week/{name}"), "1");
    }
    let finished = project.clplay(&["learn", "--course", "week", "--json"]).exits(0);
    assert_eq!(of_exercises(&finished, "file"), ["week-answers/a.cl", "week-answers/b.cl"]);
    let is_copied = |name: &str| project.path("week-answers").join(name).exists();
    assert_eq!(
        ["common.h", "data/in.csv", "marks.csv", "solutions"].map(is_copied),
        [true, true, false, false]
    );
    project.clplay(&["learn", "week-answers/a.cl", "--json"]).exits(2).says("takes a folder");
    project.clplay(&["learn", "week", "--json"]).exits(2).says("clplay learn --course week");
}

#[test]
fn a_faulty_index_is_named_with_its_fix() {
    let project = with_course(Project::new().without_devices());
    for (index, words) in [
        ("exercises = [\"frist\"]", "did you mean `first`?"),
        ("exercises = [\"solutions/first\"]", "there is no solutions/first.cl beside it"),
        ("exercises = [\"first\", \"first.cl\"]", "lists `first` twice"),
        ("exercises = []", "has no exercises"),
        ("exercise = [\"first\"]", "unknown field `exercise`"),
        ("format = 2\nchapters = []", "use a newer clplay"),
    ] {
        project.write("week/course.toml", index);
        learn(&project, &["--course", "week"]).exits(2).says(words);
    }
    assert!(!project.path("mine").exists());
}

#[test]
fn the_check_finds_each_kind_of_unsound_exercise() {
    let project = with_course(Project::portable());
    project.write("week/wrong/first.fixed_size.cl", exercise(RIGHT_AT_64));
    project.write("week/second.cl", exercise(RIGHT));
    project.write("week/solutions/second.cl", exercise(GAP));
    project.write("week/wrong/second.right.cl", exercise(RIGHT));
    project.write("week/wrong/second.typo.cl", exercise("oops;"));
    project.write("week/wrong/third.lost.cl", exercise(GAP));
    let finished = project.clplay(&["learn", "--check", "--course", "week", "--json"]).exits(1);
    finished.says("third.lost.cl belongs to no exercise");
    assert_eq!(of_exercises(&finished, "ok"), [true, false]);
    let texts = |list: &Value, field: &str| -> Vec<String> {
        list.as_array().unwrap().iter().map(|own| own[field].as_str().unwrap_or("null").to_owned()).collect()
    };
    assert_eq!(texts(&of_exercises(&finished, "answers")[0], "failed"), ["result", "null", "other_sizes"]);
    let faults = texts(&of_exercises(&finished, "diagnostics")[1], "message");
    let wanted =
        ["second.cl passes as", "solutions/second.cl fails", "right.cl is a wrong", "typo.cl never runs"];
    assert_eq!(faults.len(), wanted.len(), "{faults:?}");
    assert!(faults.iter().zip(wanted).all(|(fault, words)| fault.contains(words)), "{faults:?}");

    std::fs::remove_file(project.path("week/solutions/first.cl")).unwrap();
    std::fs::remove_file(project.path("week/wrong/first.fixed_size.cl")).unwrap();
    let finished = project.clplay(&["learn", "--check", "week", "--only", "first"]).exits(1);
    assert!(finished.stdout.ends_with("0 ok, 1 failed; 1 answer marked\n"), "{finished:?}");
    assert!(finished.stderr.contains("`first` has no solution"), "{finished:?}");
}

#[test]
fn a_student_takes_an_exercise_in_the_ui() {
    let project = with_course(Project::portable()).env("EDITOR", "sh editor.sh");
    project.write("editor.sh", format!("echo \"$@\" > asked; sed -i 's|{GAP}|{RIGHT_AT_64}|' \"$2\""));
    let mut ui = Terminal::open(&project, &["learn", "mine", "--course", "week", "--once"], (80, 24));
    ui.shows(&["1. first", "mine/first.cl", "Count down.", "Your turn", "0 of 2 solved"]);
    ui.press("h").shows(&["Hint 1 of 2", "Subtract."]);
    let screen = ui.press("e").shows(&["Count down.", "Not solved yet: it fails with n = 1", "q quit"]);
    assert!(!screen.contains("--seed"), "{screen}");
    assert_eq!(project.read("asked"), "+12 mine/first.cl\n");
    project.write("mine/first.cl", exercise(RIGHT));
    ui.shows(&["Solved! Press n", "1 of 2 solved"]);
    ui.press("n").shows(&["2. second"]);
    ui.child.kill().unwrap();
    ui.child.wait().unwrap();

    let finished = learn(&project, &[]).exits(0);
    assert_eq!(of_exercises(&finished, "solved"), [true, false]);
    assert_eq!(of_exercises(&finished, "hints_shown"), [1, 0]);
}
