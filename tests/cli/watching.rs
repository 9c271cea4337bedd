//! `run --watch --json`: which saves cause a run, and what the run says of the one before.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::comparing::spinner;
use crate::support::{Project, wait_until};

pub struct Watch {
    child: Child,
    results: Receiver<Value>,
}

impl Watch {
    pub fn start(project: &Project, args: &[&str]) -> Self {
        Self::of_command(project, "run", args)
    }

    pub fn of_command(project: &Project, name: &str, args: &[&str]) -> Self {
        let mut command = project.command(&[&[name, "k.cl", "--watch", "--json"], args].concat());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, results) = mpsc::channel();
        std::thread::spawn(move || {
            lines.map(|line| serde_json::from_str(&line).unwrap()).try_for_each(|result| sender.send(result))
        });
        Self { child, results }
    }

    /// The next result that is wanted. On a loaded machine a half-made save may get a run too.
    #[track_caller]
    pub fn until(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let mut last = Value::Null;
        while !is_wanted(&last) {
            let next = self.results.recv_timeout(Duration::from_secs(120));
            last = next.unwrap_or_else(|_| panic!("nothing came after {last:#}"));
        }
        last
    }

    #[track_caller]
    fn prints(&self, text: &str) -> Value {
        self.until(|result| result["variants"][0]["printf"] == text)
    }

    #[track_caller]
    fn exits(&self, code: i32) -> Value {
        self.until(|result| result["exit_code"] == code)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn printing(value: impl std::fmt::Display) -> String {
    format!("//@ global 1\nkernel void k() {{ printf(\"%d\", {value}); }}\n")
}

fn save_by_rename(project: &Project, name: &str, contents: &str) {
    project.write("draft", contents);
    fs::rename(project.path("draft"), project.path(name)).unwrap();
}

fn follows_every_way_to_save(args: &[&str]) {
    let project = Project::portable_with(&printing(0));
    let watch = Watch::start(&project, args);
    watch.prints("0");
    for value in ["1", "2"] {
        save_by_rename(&project, "k.cl", &printing(value));
        watch.prints(value);
    }
    project.write("k.cl", printing(3));
    watch.prints("3");

    (10..=40).for_each(|value| project.write("k.cl", printing(value)));
    let burst = watch.prints("40");

    fs::remove_file(project.path("k.cl")).unwrap();
    let missing =
        watch.until(|result| result["exit_code"] == 2 || result["variants"][0]["printf"].is_string());
    assert!(missing["save"].as_u64() >= burst["save"].as_u64());
    assert!(missing["exit_code"] == 2 || missing["variants"][0]["printf"] == "40", "an older save won");
    project.write("k.cl", printing(5));
    watch.prints("5");

    fs::rename(project.path("k.cl"), project.path("k.cl~")).unwrap();
    project.write("k.cl", printing(6));
    watch.prints("6");

    drop(watch);
    wait_until("the workers are gone", || project.is_clean());
}

#[test]
fn every_way_to_save_is_followed() {
    follows_every_way_to_save(&["--once"]);
}

#[test]
fn every_way_to_save_is_followed_by_polling() {
    follows_every_way_to_save(&["--once", "--poll"]);
}

#[test]
fn a_link_is_followed_to_its_target_and_to_a_new_one() {
    let project = Project::portable();
    project.write("one/real.cl", printing(1));
    project.write("two/real.cl", printing(3));
    symlink("one/real.cl", project.path("k.cl")).unwrap();
    let watch = Watch::start(&project, &["--once"]);
    watch.prints("1");
    save_by_rename(&project, "one/real.cl", &printing(2));
    watch.prints("2");
    symlink("two/real.cl", project.path("link")).unwrap();
    fs::rename(project.path("link"), project.path("k.cl")).unwrap();
    watch.prints("3");
    project.write("two/real.cl", printing(4));
    watch.prints("4");
}

#[test]
fn headers_are_followed_even_before_they_exist() {
    let project = Project::portable_with(&format!("#include \"lib/deep/outer.h\"\n{}", printing("VALUE")));
    let watch = Watch::start(&project, &["--once"]);
    watch.exits(1);
    project.write("lib/deep/inner.h", "#define VALUE 1\n");
    project.write("lib/deep/outer.h", "#include \"inner.h\"\n");
    watch.prints("1");
    save_by_rename(&project, "lib/deep/inner.h", "#define VALUE 2\n");
    watch.prints("2");

    // As a switch of git branches does.
    fs::remove_dir_all(project.path("lib")).unwrap();
    project.write("lib/deep/outer.h", "#define VALUE 3\n");
    watch.prints("3");
    project.write("lib/deep/outer.h", "#define VALUE 4\n");
    watch.prints("4");
}

#[test]
fn data_files_are_followed() {
    let project = Project::portable_with(
        r#"//@ global 1
           //@ arg in = file("data/in.txt")
           //@ arg step = text("step")
           //@ expect out = file("want.csv")
           kernel void k(global const int *in, constant char *step, global int *out) {
               printf("%d", out[0] = in[0] + step[0] - 'a');
           }"#,
    );
    project.write("step", "a");
    project.write("data/in.txt", "1");
    project.write("want.csv", "1");
    let watch = Watch::start(&project, &["--once"]);
    watch.exits(0);
    project.write("data/in.txt", "2");
    let result = watch.prints("2");
    assert_eq!([&result["exit_code"], &result["compiles"]], [1, 0]);
    project.write("want.csv", "2");
    watch.exits(0);
    project.write("step", "b");
    watch.prints("3");
}

#[test]
fn only_an_edit_to_the_code_compiles() {
    let mut source = r#"//@ global 1
        //@ arg in[4] = 1
        //@ arg factor = 1
        #warning "here"
        kernel void k(global const int *in, int factor) {
            if (get_global_id(0) == 0) printf("%d", (int)get_global_size(0) * in[0] * factor);
        }"#
    .to_owned();
    let project = Project::portable_with(&source).with_own_cache();
    let watch = Watch::start(&project, &["--once"]);
    assert_eq!(watch.prints("1")["compiles"], 1);
    for (old, new, printed, compiles, warning_line) in [
        ("global 1", "global 2", "2", 0, 4),
        ("in[4] = 1", "in[9] = 3", "6", 0, 4),
        ("factor = 1", "factor = 5", "30", 0, 4),
        ("factor = 5", "factor = 6\n// A comment.\n/* And\nanother. */", "36", 0, 7),
        ("* factor)", "* factor + 1)", "37", 1, 7),
    ] {
        source = source.replace(old, new);
        save_by_rename(&project, "k.cl", &source);
        let result = watch.prints(printed);
        assert_eq!(
            [&result["compiles"], &result["diagnostics"][0]["line"]],
            [compiles, warning_line],
            "{new}"
        );
    }
}

#[test]
fn each_save_is_raced_against_the_last_good_one() {
    let source = |rounds| format!("//@ global 1K\n{}", spinner("k", rounds));
    let project = Project::portable_with(&source(10_000));
    let watch = Watch::start(&project, &[]);
    assert_eq!(watch.exits(0)["variants"][0]["previous"], Value::Null);
    let previous_after = |source: &str| {
        save_by_rename(&project, "k.cl", source);
        watch.exits(0)["variants"][0]["previous"].clone()
    };

    save_by_rename(&project, "k.cl", &source(100).replace("out[i]", "oops[i]"));
    watch.exits(1);
    let previous = previous_after(&source(100));
    assert_eq!([&previous["since"], &previous["verdict"]], ["save 1", "faster"]);
    assert_eq!(previous["output_changed"], false);

    assert_eq!(previous_after(&format!("// Only a comment.\n{}", source(100)))["unchanged"], true);
    assert_eq!(previous_after(&source(100).replace("? 0 : i", "? 0 : i + 1"))["output_changed"], true);
    assert_eq!(previous_after(&source(100).replace("1K", "2K"))["verdict"], Value::Null);
}

#[test]
fn a_variant_that_stops_agreeing_gets_no_verdict_against_its_past_either() {
    let source = |value: &str| {
        format!(
            "//@ global 64\n{}{}",
            spinner("a", 1),
            spinner("b", 1).replace("out[i] = x == 0 ? 0 : i", value)
        )
    };
    let project = Project::portable_with(&source("out[i] = i"));
    let watch = Watch::start(&project, &["--time", "0.1"]);
    watch.exits(0);
    save_by_rename(&project, "k.cl", &source("out[i] = 0"));
    let variant = &watch.exits(0)["variants"][1];
    assert_eq!(variant["previous"]["output_changed"], true);
    assert_eq!([&variant["verdict"], &variant["previous"]["verdict"]], [&Value::Null; 2]);
}

#[test]
fn a_headers_folder_is_still_followed_after_it_was_replaced() {
    let project = Project::portable_with(&format!("#include \"inc/a.h\"\n{}", printing("V")));
    project.write("inc/a.h", "#define V 0");
    let watch = Watch::start(&project, &["--once"]);
    watch.prints("0");
    for round in 1..4 {
        project.write("new/a.h", format!("#define V {round}"));
        if round == 2 {
            fs::remove_dir_all(project.path("inc")).unwrap();
        } else {
            fs::rename(project.path("inc"), project.path(&format!("old{round}"))).unwrap();
        }
        fs::rename(project.path("new"), project.path("inc")).unwrap();
        watch.prints(&round.to_string());
        project.write("inc/a.h", format!("#define V {round}0"));
        watch.prints(&format!("{round}0"));
    }
}

#[test]
fn the_working_folder_is_entered_again_after_it_was_replaced() {
    let project = Project::portable_with(&printing(0));
    let watch = Watch::start(&project, &["--once"]);
    watch.prints("0");
    // As `git rebase` does to a folder that only the branch has.
    fs::remove_dir_all(project.path("")).unwrap();
    project.write("k.cl", printing(1));
    watch.prints("1");
    fs::rename(project.path(""), project.path("../old")).unwrap();
    project.write("k.cl", printing(2));
    watch.prints("2");
}
