//! clplay's own checker on the labelled kernels of `tests/checks`, whose README explains the marks.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Finished, Project, in_repository};

#[derive(Default)]
struct Case {
    name: String,
    /// Empty for a right kernel.
    kind: String,
    /// The array or element that the finding must name.
    subject: String,
    lines: Vec<u64>,
    /// Words of a note that a right kernel may get.
    note: Option<String>,
}

impl Case {
    fn all_in(source: &str) -> Vec<Self> {
        let mut cases: Vec<Self> = Vec::new();
        for (text, line) in source.lines().zip(1..) {
            if let Some(name) = text.strip_prefix("//@ variant ") {
                cases.push(Self { name: name.into(), ..Self::default() });
            } else if let Some((_, mark)) = text.split_once("// fault: ") {
                let (kind, subject) = mark.split_once(' ').unwrap_or((mark, ""));
                let case = cases.last_mut().unwrap();
                (case.kind, case.subject) = (kind.into(), subject.into());
                case.lines.push(line);
            } else if let Some((_, words)) = text.split_once("// note: ") {
                cases.last_mut().unwrap().note = Some(words.into());
            }
        }
        cases
    }

    fn is_described_by(&self, finding: &Value) -> bool {
        let message = finding["message"].as_str().unwrap();
        let others = message
            .split("line ")
            .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        let lines: Vec<u64> = others.chain(finding["line"].as_u64()).collect();
        let is_named = |line: &u64| lines.contains(line);
        let says = |word: &str| message.contains(word);
        let is_of_its_kind = match self.kind.as_str() {
            "race" => {
                says("data race") && message.matches("work-").count() >= 2 && self.lines.iter().all(is_named)
            }
            "bounds" => (says("invalid access") || says("misaligned access")) && says(&self.subject),
            "unwritten" => says("uninitialized"),
            word => says(word),
        };
        is_of_its_kind && finding["severity"] == "error" && self.lines.iter().any(is_named)
    }

    /// What the checker has got wrong, if anything.
    fn complaint(&self, checked: &Finished) -> Option<String> {
        let mut said = checked.diagnostics();
        said.retain(|one| one["variants"].as_array().unwrap().iter().any(|name| *name == *self.name));
        let status = &checked.variant(&self.name)["status"];
        // A note means that a part went unchecked, so a right kernel may only get the one that it names.
        let is_its_note = |one: &Value| {
            let message = one["message"].as_str().unwrap();
            one["severity"] == "note" && self.note.as_ref().is_some_and(|words| message.contains(words))
        };
        let is_judged_rightly = if self.kind.is_empty() {
            status == "ok" && said.iter().all(is_its_note)
        } else {
            said.iter().any(|finding| self.is_described_by(finding))
        };
        let said: Vec<_> = said.iter().map(|one| format!("{}: {}", one["line"], one["message"])).collect();
        (!is_judged_rightly)
            .then(|| format!("{} ({} {:?}) is {status}: {said:#?}", self.name, self.kind, self.lines))
    }
}

fn kernel_files(folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(in_repository(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| {
        let name = file.file_name().unwrap().to_str().unwrap();
        name.ends_with(".cl") && is_wanted(name)
    });
    assert!(!files.is_empty(), "{folder} has no such kernels");
    files.sort();
    files
}

/// `folder` is `faulty` or `right`.
fn assert_labels(project: &Project, folder: &str, is_wanted: impl Fn(&str) -> bool) {
    let is_faulty = folder == "faulty";
    let mut complaints = Vec::new();
    for file in kernel_files(&format!("tests/checks/{folder}"), is_wanted) {
        let checked = project.clplay(&["check", "--builtin", "--json", file.to_str().unwrap()]);
        let cases = Case::all_in(&fs::read_to_string(&file).unwrap());
        assert_eq!(cases.len(), checked.column("name").len(), "{file:?}: {:#?}", checked.diagnostics());
        for case in cases {
            assert_eq!(!case.lines.is_empty(), is_faulty, "{} is in the wrong folder", case.name);
            complaints.extend(case.complaint(&checked));
        }
        if checked.code != i32::from(is_faulty) {
            complaints.push(format!("{file:?} exits with {}", checked.code));
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

fn runs_on_pocl(name: &str) -> bool {
    !name.contains("modern")
}

#[test]
fn every_fault_is_found_on_its_line_on_pocl() {
    assert_labels(&Project::new(), "faulty", runs_on_pocl);
}

#[test]
fn right_kernels_raise_no_alarm_on_pocl() {
    assert_labels(&Project::new(), "right", runs_on_pocl);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn every_fault_is_found_on_its_line_on_intel() {
    assert_labels(&Project::new().on_intel(), "faulty", |_| true);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn right_kernels_raise_no_alarm_on_intel() {
    assert_labels(&Project::new().on_intel(), "right", |_| true);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn races_are_told_from_sharing_on_nvidia() {
    let project = Project::new().on_nvidia();
    assert_labels(&project, "faulty", |name| name.starts_with("races_"));
    assert_labels(&project, "right", |name| name.starts_with("sharing_"));
}

#[test]
fn no_sample_or_solution_raises_a_finding() {
    let project = Project::new();
    let samples = kernel_files("samples", |name| !matches!(name, "pipes.cl" | "device_enqueue.cl"));
    for file in [samples, kernel_files("exercises/solutions", |_| true)].concat() {
        let checked = project.clplay(&["check", "--builtin", "--json", file.to_str().unwrap()]).exits(0);
        assert!(checked.column("status").iter().all(|status| status == "ok"), "{file:?}");
        assert_eq!(checked.diagnostics(), Vec::<Value>::new(), "{file:?}");
    }
}
