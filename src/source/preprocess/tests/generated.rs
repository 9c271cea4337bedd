//! Holds the preprocessor to the system's own, on programs that are made from a seed.
//!
//! About one seed in 500 gives a string in which an empty macro leaves a space, or none. gcc and clang
//! disagree on those too, and the usual seeds have none of them.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use super::{read_in, spelled};
use crate::source::lexer;

const OBJECTS: [&str; 4] = ["A", "B", "C", "N"];
/// With their parameters.
const FUNCTIONS: [(&str, &[&str]); 4] =
    [("F", &["x"]), ("G", &["x", "y"]), ("H", &[]), ("V", &["x", "__VA_ARGS__"])];
const HEADERS: [&str; 4] = ["a.h", "inc/a.h", "inc/b.h", "c.h"];

struct Writer(Rng);

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.usize(..choices.len())]
    }

    fn tokens(&mut self, params: &[&str], depth: usize) -> String {
        (0..self.0.usize(..4))
            .map(|_| self.token(params, depth) + self.pick(&[" ", " ", "  ", "/**/", " \\\n", "+"]))
            .collect()
    }

    fn token(&mut self, params: &[&str], depth: usize) -> String {
        match self.0.usize(..12) {
            0..=2 if !params.is_empty() => self.pick(params).into(),
            3 if !params.is_empty() => format!("#{}", self.pick(params)),
            4 if !params.is_empty() => {
                format!("{} ## {}", self.pick(&[params[0], "w", "A"]), self.pick(params))
            }
            5..=7 if depth < 3 => {
                let (name, own) = FUNCTIONS[self.0.usize(..FUNCTIONS.len())];
                let count = own.len() + if name == "V" { self.0.usize(..2) } else { 0 };
                let args: Vec<String> = (0..count).map(|_| self.tokens(params, depth + 1)).collect();
                format!("{name}{}({})", self.pick(&["", " "]), args.join(","))
            }
            8 => self.pick(&["F", "(w)", "(w, 1)", "\"s\\\"\"", "'\\\\'", "1.e+3"]).into(),
            _ => self.pick(&["A", "B", "C", "N", "w", "7"]).into(),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.0.usize(..8) {
            0..=3 if depth < 3 => {
                let operator =
                    self.pick(&["+", "-", "*", "<", ">=", "==", "!=", "&&", "||", "&", "|", "^", "? 1u :"]);
                let (open, close) = if self.0.bool() { ("(", ")") } else { ("", "") };
                format!("{open}{} {operator} {}{close}", self.condition(depth + 1), self.condition(depth + 1))
            }
            4 => format!("{}defined {}", self.pick(&["", "!"]), self.pick(&OBJECTS)),
            5 => format!("__has_include({})", self.pick(&["\"a.h\"", "<b.h>", "\"none.h\""])),
            _ => self.pick(&["0", "1", "-1", "~2", "3u", "010", "0xFFFFFFFF", "'a'", "Z", "__LINE__"]).into(),
        }
    }

    /// Each level of includes sets a macro, so that a file may include itself and still end.
    fn include(&mut self) -> String {
        let name =
            self.pick(&["\"a.h\"", "<a.h>", "<b.h>", "\"c.h\"", "\"k.cl\"", "HEADER", "QUOTE(inc/b.h)"]);
        let level = |own: usize| {
            format!("!defined L{own}\n#define L{own}\n#include {name} /* a\nb */\n#undef L{own}\n")
        };
        format!("#if {}#elif {}#endif", level(1), level(2))
    }

    fn lines(&mut self, depth: usize) -> String {
        (0..self.0.usize(2..9)).map(|_| self.line(depth) + "\n").collect()
    }

    fn line(&mut self, depth: usize) -> String {
        match self.0.usize(..14) {
            0 | 1 => format!("#undef {0}\n#define {0} {1}", self.pick(&OBJECTS), self.tokens(&[], 1)),
            2..=4 => {
                let (name, params) = FUNCTIONS[self.0.usize(..FUNCTIONS.len())];
                let list = params.join(", ").replace("__VA_ARGS__", "...");
                format!("#undef {name}\n# define {name}({list}) {}", self.tokens(params, 1))
            }
            5 if depth < 2 => {
                let [first, second, third] = [(); 3].map(|()| self.lines(depth + 1));
                format!(
                    "#if {}\n{first}#elif {}\n{second}#else\n{third}#endif",
                    self.condition(0),
                    self.condition(0)
                )
            }
            6 => self.include(),
            7 => self.pick(&["__LINE__ ;", "#undef B", "#line 100", "#line 5 \"far\"\n__FILE__ ;"]).into(),
            8 => format!("QUOTE({}) ;", self.tokens(&[], 0)),
            _ => self.tokens(&[], 0) + " ;",
        }
    }

    fn header(&mut self, number: usize) -> String {
        match (self.0.usize(..3), self.lines(1)) {
            // Compilers take equal files for the same one.
            (0, lines) => format!("#pragma once\nonce{number}\n{lines}"),
            (1, lines) => format!("#ifndef GUARD{number}\n#define GUARD{number}\n{lines}#endif"),
            (_, lines) => lines,
        }
    }
}

/// `None` if the program is not valid, as when a `##` makes no token.
fn by_the_system(folder: &Path, file: &str) -> Option<String> {
    let mut cc = Command::new(std::env::var("CC").unwrap_or("cc".into()));
    cc.args([
        "-E",
        "-P",
        "-x",
        "c",
        "-std=c11",
        "-undef",
        "-nostdinc",
        "-DN=4",
        "-I",
        "inc",
        "-I",
        ".",
        file,
    ]);
    let output = cc.current_dir(folder).output().expect("a C compiler is installed");
    output.status.success().then(|| spelled(&lexer::tokens(&String::from_utf8_lossy(&output.stdout))))
}

#[test]
fn it_gives_the_tokens_that_cc_does_and_so_does_the_pasted_text() {
    let seeds: u64 = std::env::var("CLPLAY_TEST_SEEDS").map_or(300, |count| count.parse().unwrap());
    let mut valid = 0;
    for seed in 0..seeds {
        let (mut writer, folder) = (Writer(Rng::with_seed(seed)), tempfile::tempdir().unwrap());
        let main = format!(
            "#define QUOTE_(...) #__VA_ARGS__\n#define QUOTE(...) QUOTE_(__VA_ARGS__)\n#define HEADER <b.h>\n{}{}",
            writer.lines(0),
            writer.lines(0)
        );
        let headers = [0, 1, 2, 3].map(|number| writer.header(number));
        let files: Vec<(&str, &str)> = [("k.cl", &main[..])]
            .into_iter()
            .chain(HEADERS.into_iter().zip(headers.iter().map(String::as_str)))
            .collect();
        let (unit, live) = read_in(folder.path(), &files);
        let Some(wanted) = by_the_system(folder.path(), "k.cl") else { continue };
        valid += 1;
        assert_eq!(spelled(&live), wanted, "seed {seed}: {files:#?}");
        assert_eq!(unit.notes.errors, 0, "seed {seed}");

        let alone = tempfile::tempdir().unwrap();
        std::fs::write(alone.path().join("pasted.cl"), &unit.pasted.text).unwrap();
        assert_eq!(
            by_the_system(alone.path(), "pasted.cl"),
            Some(wanted),
            "seed {seed}: {}",
            unit.pasted.text
        );
    }
    assert!(valid > seeds / 2, "{valid}");
}
