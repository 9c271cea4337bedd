//! clplay's own checker on the labelled kernels of `tests/checks`, whose README explains the marks.

use serde_json::Value;

use crate::support::{Project, kernel_files, source};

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
    fn complaint(&self, result: &Value) -> Option<String> {
        let mut said = listed(result, "diagnostics").to_vec();
        said.retain(|one| listed(one, "variants").iter().any(|name| *name == *self.name));
        let variant = listed(result, "variants").iter().find(|variant| variant["name"] == *self.name);
        let status = &variant.unwrap()["status"];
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

/// Each wanted file's name, source and result. They share one clplay, as a worker is slow to start.
fn check_all(
    project: &Project,
    folder: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<(String, String, Value)> {
    let mut names = kernel_files(folder);
    names.retain(|name| is_wanted(name));
    assert!(!names.is_empty(), "{folder} has no such kernels");
    for name in &names {
        project.write(&format!("{folder}/{name}"), source(folder, name));
    }
    let checked = project.clplay(&["check", "--builtin", "--json", folder]);
    assert_eq!(checked.stdout.lines().count(), names.len(), "{checked:?}");
    let results = checked.stdout.lines().map(|line| serde_json::from_str(line).unwrap());
    names
        .into_iter()
        .zip(results)
        .map(|(name, result)| (name.clone(), source(folder, &name), result))
        .collect()
}

fn listed<'a>(result: &'a Value, field: &str) -> &'a [Value] {
    result[field].as_array().unwrap()
}

/// `folder` is `faulty` or `right`.
fn assert_labels(project: &Project, folder: &str, is_wanted: impl Fn(&str) -> bool) {
    let is_faulty = folder == "faulty";
    let mut complaints = Vec::new();
    for (file, source, result) in check_all(project, &format!("tests/checks/{folder}"), is_wanted) {
        let cases = Case::all_in(&source);
        assert_eq!(cases.len(), listed(&result, "variants").len(), "{file}: {:#}", result["diagnostics"]);
        for case in cases {
            assert_eq!(!case.lines.is_empty(), is_faulty, "{} is in the wrong folder", case.name);
            complaints.extend(case.complaint(&result));
        }
        if result["exit_code"] != i32::from(is_faulty) {
            complaints.push(format!("{file} exits with {}", result["exit_code"]));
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

/// The cases are so small that a draft checks them. These have the control flow that optimizers get wrong.
fn assert_labels_without_drafts(project: Project) {
    let project = project.env("CLPLAY_NO_DRAFTS", 1);
    for folder in ["faulty", "right"] {
        assert_labels(&project, folder, |name| name == "barriers.cl" || name.ends_with("_programs.cl"));
    }
}

#[test]
fn a_draft_gives_way_only_to_a_long_launch() {
    let source = "//@ global 4K\n//@ arg x[4K] = 0
        kernel void k(global int *x, int n) { for (int j = 0; j < n * !get_global_id(0); j++) x[0]++; }";
    let project = Project::with(source).with_own_cache();
    let [after_short, after_long] = ["arg n = 10", "arg n = 100000"].map(|rounds| {
        project.clplay(&["check", "k.cl", "--builtin", "-e", rounds]).exits(0);
        crate::cache::stored(&project).len()
    });
    assert!(after_long > after_short, "the short launch has needed the optimized copy too");
}

#[test]
fn the_optimized_copy_finds_the_same_on_pocl() {
    assert_labels_without_drafts(Project::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn the_optimized_copy_finds_the_same_on_intel() {
    assert_labels_without_drafts(Project::new().on_intel());
}

#[test]
fn a_launch_that_is_too_long_for_a_draft_is_still_checked_to_its_end() {
    // One work-item takes far more than its share of the steps, with barriers and without.
    for (meeting, rounds) in
        [("", "i == 9 ? 1000 : 1"), ("barrier(CLK_LOCAL_MEM_FENCE);", "i < 64 ? 1000 : 1")]
    {
        let project = Project::with(&format!(
            "//@ global 64K\n//@ local 64\n//@ arg out[64K] = zeros\n//@ let slip in 0, 1
            kernel void k(global int *out, int slip) {{
                int i = get_global_id(0);
                for (int round = 0; round < ({rounds}); round++) {{ out[i]++; {meeting} }}
                if (i == 9) out[slip ? -1 : i] = 0;
            }}"
        ));
        let checked = project.clplay(&["check", "k.cl", "--builtin", "--json"]).exits(1);
        assert_eq!(checked.column("status"), ["ok", "out_of_bounds"]);
        assert_eq!(checked.diagnostics(), [checked.says("work-item 9 wrote out[-1]")]);
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn races_are_told_from_sharing_on_nvidia() {
    let project = Project::new().on_nvidia();
    assert_labels(&project, "faulty", |name| name.starts_with("races_"));
    assert_labels(&project, "right", |name| name.starts_with("sharing_"));
}

#[test]
fn no_sample_raises_a_finding() {
    let project = Project::new();
    let samples = check_all(&project, "samples", |name| !matches!(name, "pipes.cl" | "device_enqueue.cl"));
    for (file, _, result) in samples {
        assert_eq!(result["exit_code"], 0, "{file}: {:#}", result["diagnostics"]);
        // Any other note would mean that a part went unchecked.
        for said in listed(&result, "diagnostics") {
            assert!(said["message"].as_str().unwrap().contains("switched off by an #if"), "{file}: {said:#}");
        }
    }
}
