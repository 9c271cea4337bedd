//! Sources as editors save them and as web pages give them, and the limits on input.

use std::io::Write;
use std::process::Stdio;

use crate::support::{Finished, Project};

const CLEAN: &str = "// café\n//@ global 4\n//@ expect out = 3 * i\n#define TRIPLE(x) \\\n    (3 * (x))\n\
    kernel void k(global int *out) {\n    out[get_global_id(0)] = TRIPLE(get_global_id(0));\n}\n";

fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        ("mark", marked.clone().into()),
        ("mac", text.replace('\n', "\r").into()),
        ("latin1", text.replace(' ', "\u{a0}").chars().map(|c| c as u8).collect()),
        ("utf16le", utf16(&marked, u16::to_le_bytes)),
        ("utf16be", utf16(text, u16::to_be_bytes)),
        ("pasted", text.replace(' ', "\u{a0}").replace("void", "\u{200b}void").into()),
        ("fenced", format!("```c\n{text}```").into()),
        ("unended", text.trim_end().into()),
        ("trailing", text.replace('\n', " \t\n").into()),
    ]
}

#[test]
fn every_saved_form_has_its_directives_read_and_runs() {
    let project = Project::portable();
    for (name, bytes) in saved_forms(CLEAN) {
        project.write(&format!("right/{name}.cl"), bytes);
    }
    for (name, bytes) in saved_forms(&CLEAN.replace("3 * i", "4 * i")) {
        project.write(&format!("wrong/{name}.cl"), bytes);
    }
    assert!(project.clplay(&["test", "right"]).exits(0).stdout.contains("9 passed"));
    let wrong = project.clplay(&["test", "wrong", "--json"]).exits(1);
    assert_eq!(wrong.stdout.matches("got 3, want 4").count(), 9);
}

#[test]
fn an_error_keeps_its_line_in_every_saved_form() {
    let project = Project::portable();
    for (name, bytes) in saved_forms(&CLEAN.replace("    out[", "    oops[")).into_iter().take(4) {
        project.write("k.cl", bytes);
        let error = project.once(&[]).exits(1).says("oops");
        assert_eq!((&error["line"], &error["column"]), (&7.into(), &5.into()), "{name}");
    }
}

#[test]
fn paths_may_hold_spaces_and_any_letters() {
    let project = Project::portable();
    project.write("mes noyaux/é 核.cl", "//@ expect out = 5\n#include \"près.h\"\n#include <far.h>\nkernel void k(global int *out) { out[get_global_id(0)] = NEAR + FAR; }");
    project.write("mes noyaux/près.h", "\u{feff}#define NEAR 2\r\n");
    project.write("en-têtes 2/far.h", b"// \xe9\n#define FAR 3");
    project.clplay(&["run", "--once", "mes noyaux/é 核.cl", "-I", "en-têtes 2"]).exits(0);
}

#[test]
fn standard_input_is_decoded_like_a_file() {
    let project = Project::portable();
    let mut command = project.command(&["run", "-", "--once", "--json"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&saved_forms(CLEAN)[3].1).unwrap();
    let run = Finished::from(child.wait_with_output().unwrap()).exits(0);
    assert_eq!(run.variant("k")["global"], serde_json::json!([4]));
}

#[test]
fn input_past_a_limit_is_refused_with_the_limit() {
    let kernel = "kernel void k(global int *out) { out[get_global_id(0)] = 1; }";
    let values = (0..200).map(|value| value.to_string()).collect::<Vec<_>>().join(", ");
    let sweep =
        |names: &[&str]| names.iter().map(|name| format!("//@ let {name} in {values}\n")).collect::<String>();
    let project = Project::portable();
    (0..210).for_each(|at| project.write(&format!("{at}.h"), format!("#include \"{}.h\"", at + 1)));
    for (head, words) in [
        (" ".repeat(17 << 20), "limit of 16"),
        (format!("//@ global {}1{}\n", "(".repeat(5000), ")".repeat(5000)), "128"),
        (format!("//@ global 1{}\n", "+1".repeat(50_000)), "128"),
        (format!("#if {}1{}\n#endif\n", "(".repeat(100_000), ")".repeat(100_000)), "more than 16000 deep"),
        (sweep(&["a", "b"]), "limit of 4096 variants"),
        (sweep(&["a", "b", "c"]), "limit of 1048576 combinations"),
        ("//@ repeat 1G\n//@ run k\n//@ end\n".into(), "limit of 100000 launches"),
        ("//@ arg out[1024G]\n".into(), "limit for one buffer"),
        ("//@ arg out[1G * 1G, 1G]\n".into(), "more than 2^64 bytes"),
        ("//@ expect out = sum(k, 1024G, k)\n".into(), "limit"),
        ("#include \"k.cl\"\n".into(), "includes itself"),
        ("#include \"0.h\"\n".into(), "more than 200 deep"),
    ] {
        project.write("k.cl", head + kernel);
        project.once(&[]).exits(2).says(words);
    }
}
