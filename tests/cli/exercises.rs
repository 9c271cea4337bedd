//! The built-in course: each exercise fails as given, passes with its solution, and tells wrong answers apart.

use serde_json::Value;

use crate::support::{Project, kernel_files, source};

/// The exercises in the index's order, each with how it starts: `unfinished`, `faulty` or `*slow*`.
fn index() -> Vec<(String, String)> {
    let row = |line: &str| {
        let (name, rest) = line.strip_prefix("| [")?.split_once(']')?;
        let start = rest.split_once(".cl) | ")?.1.split_once(" |")?.0;
        Some((name.to_owned(), start.to_owned()))
    };
    source("exercises", "README.md").lines().filter_map(row).collect()
}

/// A wrong answer starts with how it fails, as in `// Race: …` or `// Over budget or mismatch: …`.
fn intended_failures(file: &str) -> Vec<String> {
    let text = source("exercises/wrong", file.rsplit('/').next().unwrap());
    let label = text.strip_prefix("// ").unwrap().split_once(':').unwrap().0;
    label.to_lowercase().split(" or ").map(str::to_owned).collect()
}

/// Luck decides at which criterion a race shows, so it counts as a race at any.
fn failure(mark: &Value) -> &'static str {
    let says = |words: &str| {
        let diagnostics = mark["diagnostics"].as_array().unwrap();
        diagnostics.iter().any(|said| said["message"].as_str().unwrap().contains(words))
    };
    match mark["failed"].as_str() {
        None => "none",
        Some(_) if says("divergent barrier") => "divergent barrier",
        // A runtime may hang on one, and marking does not look into a hang.
        Some(_) if mark["status"] == "timeout" => "divergent barrier",
        Some(_) if says("data race") => "race",
        Some("other_sizes") => "other size",
        Some(_) if says("invalid access") => "out of bounds",
        Some("result") if mark["status"] == "mismatch" => "mismatch",
        Some("budget") if says("over budget") => "over budget",
        Some(_) => panic!("no exercise is meant to fail like this: {mark:#}"),
    }
}

#[test]
fn only_solutions_pass_and_the_rest_fail_as_intended() {
    let project = Project::portable();
    let checked = project.clplay(&["learn", "--check", "--json"]).json();
    let (exercises, index) = (checked["exercises"].as_array().unwrap(), index());
    assert_eq!(exercises.len(), index.len());

    for (exercise, (name, start)) in exercises.iter().zip(&index) {
        assert_eq!(exercise["name"], *name, "course.toml and the index are in one order");
        let marks = |role: &str| -> Vec<&Value> {
            exercise["answers"].as_array().unwrap().iter().filter(|mark| mark["role"] == role).collect()
        };
        let (given, solution, wrong) = (marks("given")[0], marks("solution")[0], marks("wrong"));

        // The budget is judged last, so a kernel that fails there is right and clean.
        assert_ne!(failure(given), "none", "{name}");
        assert_eq!(failure(given) == "over budget", start == "*slow*", "{given:#}");

        assert_eq!(solution["passed"], true, "{solution:#}");
        assert_eq!(solution["diagnostics"], Value::Array(vec![]), "{name}");

        assert!(wrong.len() >= 2, "{name} needs two wrong answers");
        for mark in wrong {
            let intended = intended_failures(mark["file"].as_str().unwrap());
            assert!(intended.iter().any(|way| way == failure(mark)), "not {intended:?}: {mark:#}");
        }
    }
    assert_eq!(checked["exit_code"], 0, "{:#}", checked["diagnostics"]);
    assert_eq!(checked["diagnostics"], Value::Array(vec![]));
}

#[test]
fn each_exercise_has_a_short_task_hints_and_other_sizes() {
    for name in kernel_files("exercises") {
        let text = source("exercises", &name);
        let task = text.split_once("\n\n").unwrap().0;
        assert!((4..=7).contains(&task.lines().count()), "{name}: the task must fit on a small screen");
        assert!((2..=3).contains(&text.matches("\n//@ hint ").count()), "{name} needs two or three hints");
        assert!(text.contains("\n//@ vary "), "{name} has only one size");
        for line in text.lines().filter(|line| !line.starts_with("//@ hint ")) {
            assert!(line.len() <= 76, "{name} has a line that a small screen cuts: {line}");
        }
    }
}

/// `clplay new NAME_solution` gives a file that runs by itself.
#[test]
fn solutions_have_the_directives_of_their_exercises() {
    let directives = |folder: &str, name: &str| -> Vec<String> {
        let is_kept = |line: &&str| line.starts_with("//@") && !line.starts_with("//@ hint ");
        source(folder, name).lines().filter(is_kept).map(str::to_owned).collect()
    };
    for name in kernel_files("exercises") {
        assert_eq!(directives("exercises/solutions", &name), directives("exercises", &name), "{name}");
    }
}
