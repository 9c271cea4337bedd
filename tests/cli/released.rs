//! What has been released keeps working: flags, JSON fields and stored files. A later release may
//! add to these tests and to `tests/released`, but never changes what is there.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, in_repository, wait_until};
use crate::terminal::Terminal;
use crate::watching::Watch;

const SOURCE: &str = "\
//@ let n in 64
//@ global n
//@ local 4
//@ offset 0
//@ arg out[n]
//@ bytes 4 * n
//@ flops n
//@ compare
kernel void right(global float *out, float by) { out[get_global_id(0)] = by; }
kernel void same(global float *out, float by) { out[get_global_id(0)] = by; }
kernel void wrong(global float *out, float by) { out[get_global_id(0)] = 2 * by; }
";

fn released(name: &str) -> String {
    fs::read_to_string(in_repository("tests/released").join(name)).unwrap()
}

/// A project whose device has a stored peak of 12.5 GB/s and 250 GFLOP/s.
fn with_stored_peak() -> Project {
    let project = Project::with(SOURCE);
    let device = &project.clplay(&["devices", "--json"]).json()["devices"][0];
    let [platform, name, driver] = ["platform", "name", "driver"].map(|key| device[key].as_str().unwrap());
    let key = format!("{platform} | {name} | {driver} | {} units", device["compute_units"]);
    let peaks = json!({key: {"gigabytes_per_second": 12.5, "gigaflops": 250.0}});
    project.write("../cache/clplay/peaks-1.json", peaks.to_string());
    project
}

/// Lines like `run.variants[].name string` for all that is not null.
fn collect_fields(path: &str, value: &Value, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(items) => {
            return items.iter().for_each(|item| collect_fields(&format!("{path}[]"), item, fields));
        }
        Value::Object(members) => {
            for (name, member) in members {
                if member.is_null() {
                    fields.insert(format!("{path}.{name} null"));
                }
                collect_fields(&format!("{path}.{name}"), member, fields);
            }
            return;
        }
    };
    fields.insert(format!("{path} {kind}"));
}

#[test]
fn every_json_field_keeps_its_name_and_type() {
    let project = with_stored_peak();
    let watch = Watch::start(&project, &["--time", "0.2"]);
    let first = watch.until(|result| result["save"] == 1);
    project.write("k.cl", SOURCE.replace("2 * by", "by + 0").replacen("= by", "= 1 * by", 1));
    let edited = watch.until(|result| result["variants"][0]["previous"]["ratio"].is_object());
    drop(watch);
    let outputs = [
        ("run", first),
        ("run", edited),
        ("run", project.clplay(&["check", "k.cl", "--json", "-k", "right"]).json()),
        ("run", project.clplay(&["run", "missing.cl", "--json"]).json()),
        ("devices", project.clplay(&["devices", "--json"]).json()),
        ("doctor", project.clplay(&["doctor", "--json"]).json()),
        // PoCL does not tell a kernel's private memory.
        ("run", project.without_devices().clplay(&["check", "k.cl", "--json", "-k", "right"]).json()),
    ];
    let mut fields = BTreeSet::new();
    for (command, output) in &outputs {
        assert_eq!(output["schema"], 1);
        collect_fields(command, output, &mut fields);
    }
    let pinned = released("json-fields.txt");
    let lost: Vec<&str> = pinned.lines().filter(|field| !fields.contains(*field)).collect();
    assert_eq!(lost, [""; 0]);
}

#[test]
fn every_command_takes_every_flag() {
    let flags = "-p 0 -d 0 -k k -e e --global 1 --local 1 -D A=1 -I . --seed 1 --against HEAD --time 1 \
        --timeout 1s --build-timeout 1 --cold --json --dump d --report r.md --trace t --poll --theme dark";
    // Each of these excludes one of the others.
    let alternatives = ["--once --watch --kernel k", "--fail-slower 5% --code c --write-directives"];
    let commands = [
        "",
        "run k",
        "check k",
        "test k",
        "export k --to c",
        "export k --to pyopencl",
        "export k --to python",
    ];
    let others = ["devices", "doctor", "new k d", "completions bash", "man"];
    // A config file that cannot be read ends each command just after its flags have been accepted.
    let project = Project::new();
    project.write("../config/clplay/config.toml", "poll = 3");
    for (command, more) in commands.iter().chain(&others).flat_map(|c| alternatives.map(|more| (c, more))) {
        let long = flags.replace("-p ", "--platform ").replace("-d ", "--device ");
        for flags in [flags, &long] {
            let line = format!("{command} {flags} {more}");
            let run = project.clplay(&line.split_whitespace().collect::<Vec<_>>());
            assert!(run.code == 0 || run.stdout.contains("config.toml"), "{line}: {run:?}");
        }
    }
    project.clplay(&["run", "k", "--json", "--unknown"]).exits(2).says("unexpected argument");
}

#[test]
fn a_stored_peak_is_used() {
    let run = with_stored_peak().run(&["-k", "right", "--time", "0.1"]).exits(0);
    assert_eq!(run.variant("right[n=64]")["peak"], json!({"gb_per_s": 12.5, "gflop_per_s": 250.0}));
}

#[test]
fn every_config_key_and_theme_key_is_still_read() {
    let project =
        Project::with(&format!("// A comment\n#define S \"s\"\n{SOURCE}")).env("COLORTERM", "truecolor");
    project.write("../config/clplay/config.toml", released("config.toml"));
    project.write("../config/clplay/themes/own.toml", released("theme-1.toml"));
    assert_eq!(project.clplay(&["devices"]).exits(0).stderr, "");

    let mut ui =
        Terminal::open(&project, &["k.cl", "--once", "-k", "right", "-e", "expect out = by"], (160, 40));
    ui.shows(&["1/1 verified", "idle"]);
    for grey in 1..=15 {
        wait_until(&format!("colour {grey} is drawn"), || ui.has_sent(&format!("38;2;{grey};{grey};{grey}")));
    }
    ui.press("e");
    wait_until("the editor has run", || project.path("edited").exists());
}
