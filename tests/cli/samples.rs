//! The samples pass, and `clplay new` hands out what is built in.

use serde_json::Value;

use crate::support::{Finished, Project, kernel_files, source};

/// The names of the files that `clplay test` lists under a word, such as `ok`, in order.
pub fn listed_as(word: &str, tested: &Finished) -> Vec<String> {
    let mut names: Vec<String> = tested
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix(word)?.split_whitespace().next()?.rsplit('/').next())
        .map(str::to_owned)
        .collect();
    names.sort();
    names
}

#[test]
fn samples_pass_on_pocl_or_say_what_it_lacks() {
    let project = Project::new();
    project.clplay(&["new", "samples", "samples"]).exits(0);
    let tested = project.clplay(&["test", "samples", "--strict"]).exits(0);
    let (beyond_pocl, runnable): (Vec<String>, Vec<String>) = kernel_files("samples")
        .into_iter()
        .partition(|name| name == "device_enqueue.cl" || name == "pipes.cl");
    assert_eq!(listed_as("ok", &tested), runnable);
    assert_eq!(listed_as("skipped", &tested), beyond_pocl);
    assert!(tested.stdout.contains("does not support pipes"), "{}", tested.stdout);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn every_variant_of_every_sample_passes_on_intel() {
    let project = Project::new().on_intel();
    project.clplay(&["new", "samples", "samples"]).exits(0);
    let tested = project.clplay(&["test", "samples"]).exits(0);
    assert_eq!(listed_as("ok", &tested), kernel_files("samples"));
    assert!(!tested.stdout.contains("skipped:"), "{}", tested.stdout);
}

#[test]
fn all_eight_ways_to_index_a_vector_agree_without_a_warning() {
    let run = Project::with(&source("samples", "vec_access.cl")).once(&[]).exits(0);
    assert_eq!(run.column("status"), ["ok"; 8]);
    assert_eq!(run.diagnostics(), Vec::<Value>::new());
}

#[test]
fn samples_check_themselves_and_end_with_things_to_try() {
    for name in kernel_files("samples") {
        let text = source("samples", &name);
        assert!(text.contains("//@ expect") || text.contains("//@ compare"), "{name} checks nothing");
        assert!(text.contains("\n// Things to try\n"), "{name} has nothing to try");
    }
}

#[test]
fn new_lists_every_sample_and_exercise() {
    let listing = Project::new().clplay(&["new"]).exits(0).stdout;
    let listed: Vec<&str> = listing.lines().filter_map(|line| line.split_whitespace().next()).collect();
    for name in [kernel_files("samples"), kernel_files("exercises")].concat() {
        assert!(listed.contains(&name.trim_end_matches(".cl")), "{name} is not in:\n{listing}");
    }
}

#[test]
fn new_copies_every_exercise_and_solution() {
    let project = Project::new();
    project.clplay(&["new", "exercises"]).exits(0);
    project.clplay(&["new", "solutions"]).exits(0);
    for name in kernel_files("exercises") {
        assert_eq!(project.read(&name), source("exercises", &name));
        assert_eq!(project.read(&name.replace(".cl", "_solution.cl")), source("exercises/solutions", &name));
    }
}

#[test]
fn new_copies_and_never_overwrites() {
    let project = Project::new();
    project.clplay(&["new", "matmul"]).exits(0);
    assert_eq!(project.read("matmul.cl"), source("samples", "matmul.cl"));

    project.write("matmul.cl", "my work");
    let refused = project.clplay(&["new", "matmul"]).exits(2);
    assert!(refused.stderr.contains("matmul.cl"), "{}", refused.stderr);
    project.clplay(&["new", "samples"]).exits(2);
    assert_eq!(project.read("matmul.cl"), "my work");
    assert_eq!(project.read("heat.cl"), source("samples", "heat.cl"));
}

#[test]
fn new_suggests_the_nearest_name() {
    let refused = Project::new().clplay(&["new", "matmull"]).exits(2);
    assert!(refused.stderr.contains("`matmul`"), "{}", refused.stderr);
}

#[test]
fn a_sample_that_is_not_on_disk_is_pointed_out() {
    let project = Project::new();
    project.clplay(&["samples/vec_access.cl", "--json"]).exits(2).says("clplay new vec_access samples");
}
