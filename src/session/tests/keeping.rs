//! Keeping one point of a sweep. What its kernel is given before and after is the judge.

use std::fs;

use super::writing::{KERNELS, STATED, lines, source};
use super::*;
use crate::run::fake::Macros;
use crate::text::human;

impl Bench<'_> {
    /// What the variants of `template` have done, without their names.
    fn doings_of(&self, is_meant: impl Fn(&crate::variants::VariantKey) -> bool) -> Vec<String> {
        let variants = self.latest.lock().variants.clone();
        let meant = variants.iter().zip(self.behaviour()).filter(|(variant, _)| is_meant(variant.key()));
        meant.map(|(_, done)| done[done.find("Some(\"").unwrap()..].to_owned()).collect()
    }

    /// Checks that its kernel then runs that point and no other, or else that the file is untouched.
    fn keep(&mut self, name: &str) -> Result<Kept> {
        let (old, run) = (fs::read(&self.file).unwrap(), self.latest.lock().clone());
        let point = run.variants.iter().position(|variant| variant.key().answers_to(name)).unwrap();
        let before = self.doings_of(|key| key.answers_to(name));
        self.serve(Command::Keep(run.clone(), point, run.overrides.clone()));
        let written = self.written.lock().take().unwrap();
        let written = written.inspect_err(|_| assert_eq!(fs::read(&self.file).unwrap(), old))?;
        self.serve(Command::Saved);
        assert_eq!(self.doings_of(|key| key.template == run.variants[point].key().template), before);
        let Written::Point(kept) = written else { panic!("{written:?}") };
        Ok(kept)
    }

    fn directives(&self) -> String {
        let text = fs::read_to_string(&self.file).unwrap();
        let directives = text.strip_suffix(KERNELS).unwrap().replace("//@ ", "");
        directives.trim().replace('\n', "; ").replace(&format!("{STATED}; "), "")
    }

    fn names(&self) -> String {
        human::join(self.latest.lock().variants.iter().map(|variant| &variant.name), " ")
    }
}

#[test]
fn a_kept_value_goes_under_its_sweep() {
    with_bench(|bench| {
        for (file, overrides, point, wanted, names) in [
            ("run a; let n in 1, 2 // why", "", "a[n=2]", "run a; let n in 1, 2 // why; let n = 2", "a"),
            (
                "run a; let n in 1K, 2 to 8 by 3",
                "",
                "a[n=5]",
                "run a; let n in 1K, 2 to 8 by 3; let n = 5",
                "a",
            ),
            ("let n = 1; define T in 1, 2", "", "b[T=2]", "let n = 1; define T in 1, 2; define T = 2", "a b"),
            ("run a; let n in 1, 2K", "", "a[n=2048]", "run a; let n in 1, 2K; let n = 2K", "a"),
            ("run a; let n = 1", "let n in 3, 4", "a[n=4]", "run a; let n in 3, 4; let n = 4", "a"),
            (
                "run a; let n in 1, 2; define X in 0.5f, 1.5f; where n > X",
                "local 2",
                "a[n=2,X=1.5]",
                "local 2; run a; let n in 1, 2; let n = 2; define X in 0.5f, 1.5f; define X = 1.5f; where n > X",
                "a",
            ),
            (
                "run a; let n = 1; define T in unsigned int, char; define C in 'a', 'b'",
                "",
                "a[T=unsigned int,C='b']",
                "run a; let n = 1; define T in unsigned int, char; define T = unsigned int; \
                 define C in 'a', 'b'; define C = 'b'",
                "a",
            ),
            (
                "run a; let n = 3; let n in n, 2 * n",
                "",
                "a[n=6]",
                "run a; let n = 3; let n in n, 2 * n; let n = 6",
                "a",
            ),
            (
                "run a; let n in 1, 2; scale m in 4, 8",
                "",
                "a[n=2]",
                "run a; let n in 1, 2; let n = 2; scale m in 4, 8",
                "a[m=4] a[m=8]",
            ),
            (
                "let n in 1, 2",
                "",
                "b[n=2]",
                "let n in 1, 2; kernel b; let n in 1, 2; let n = 2",
                "a[n=1] a[n=2] b",
            ),
            (
                "let n = 1; kernel b; define T in 1, 2",
                "",
                "b[T=2]",
                "let n = 1; kernel b; define T in 1, 2; define T = 2",
                "a b",
            ),
            (
                "kernel a; let n in 1, 2; variant x; run a; variant y; run a",
                "",
                "x[n=2]",
                "kernel a; let n in 1, 2; variant x; run a; let n in 1, 2; let n = 2; variant y; run a",
                "x y[n=1] y[n=2]",
            ),
            (
                "let n = 1; compare b[n=1], b[ n = 2 ], a; kernel b; let n in 1, 2",
                "",
                "b[n=2]",
                "let n = 1; compare b, a; kernel b; let n in 1, 2; let n = 2",
                "b a",
            ),
        ] {
            bench.start(&format!("{STATED}; {file}"), overrides);
            bench.keep(point).unwrap_or_else(|error| panic!("{file}: {}", error.message));
            assert_eq!((bench.directives().as_str(), bench.names().as_str()), (wanted, names));
        }
    });
}

#[test]
fn each_kernel_of_a_shared_sweep_keeps_its_own_point() {
    with_bench(|bench| {
        bench.start(&format!("{STATED}; let n in 1, 2, 3"), "");
        bench.keep("b[n=2]").unwrap();
        assert_eq!(bench.keep("a[n=3]").unwrap().to_string(), "kept a[n=3] in the file");
        assert_eq!(bench.directives(), "let n in 1, 2, 3; let n = 3; kernel b; let n in 1, 2, 3; let n = 2");
    });
}

#[test]
fn a_file_keeps_its_encoding_and_its_line_ends() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|letter| letter as u8).collect(),
    ];
    with_bench(|bench| {
        for encode in encodings {
            let stated = format!("{STATED}; run a; let n in 1, 2 // café");
            bench.start(&stated, "");
            fs::write(&bench.file, encode(&source(&stated))).unwrap();
            bench.serve(Command::Saved);
            bench.keep("a[n=2]").unwrap();
            assert_eq!(fs::read(&bench.file).unwrap(), encode(&source(&format!("{stated}; let n = 2"))));
        }
    });
}

#[test]
fn neither_a_wrong_point_nor_one_of_an_edited_file_is_kept() {
    with_bench(|bench| {
        bench.start(&format!("{STATED}; run a; let n in 1, 2; expect out[0 : 4] = i * n"), "");
        assert!(bench.keep("a[n=2]").unwrap_err().message.ends_with("has not passed: mismatch"));
        fs::write(&bench.file, source("let n in 5, 6")).unwrap();
        assert!(bench.keep("a[n=1]").unwrap_err().message.contains("has changed"));
    });
}

#[test]
fn a_sweep_that_is_left_out_of_the_overrides_is_not_written() {
    with_bench(|bench| {
        bench.start(&format!("{STATED}; local 1; let n = 1; run a"), "let lx in 2, 4; local lx");
        let run = bench.latest.lock().clone();
        bench.serve(Command::Keep(run, 1, lines("local 4")));
        assert_eq!(bench.directives(), "local 4; let n = 1; run a");
    });
}

#[test]
fn a_tune_is_continued_and_confirmed_from_its_journal_and_starts_from_what_was_kept() {
    with_bench(|bench| {
        let kernel = "kernel void a(global int *out) { out[get_global_id(0)] = T; }";
        let space = "//@ global 4\n//@ arg out[4]\n//@ expect out = i\n//@ define T in 1 to 4\n";
        let time = |macros: &Macros, _| Ok(1_000_000 * (1 + u64::from(macros["T"].abs_diff(3))));
        bench.device.define("a", Kernel::writing(|id| id).timed(time));
        fs::write(&bench.file, format!("{space}{kernel}")).unwrap();
        let tuning_after = |bench: &mut Bench, command| {
            bench.serve(command);
            bench.latest.lock().tuning.clone()
        };
        assert!(tuning_after(bench, Command::Saved).is_none());
        assert_eq!(tuning_after(bench, Command::Tune).unwrap().resumed, 0);
        let confirmed = tuning_after(bench, Command::Refresh(None)).unwrap();
        assert_eq!((confirmed.tried, confirmed.resumed), (4, 4));

        let run = bench.latest.lock().clone();
        bench.serve(Command::Keep(run, confirmed.winner.unwrap(), Vec::new()));
        assert_eq!(fs::read_to_string(&bench.file).unwrap(), format!("{space}//@ define T = 3\n{kernel}"));
        assert!(tuning_after(bench, Command::Saved).is_none());
        assert_eq!((bench.names().as_str(), bench.latest.lock().history.len()), ("a", 2));

        let again = tuning_after(bench, Command::Tune).unwrap();
        assert_eq!((again.space, again.resumed), (4, 0));
        assert_eq!(again.baseline.as_ref().unwrap().key.to_string(), "a[T=3]");
    });
}

#[test]
fn a_check_after_a_tune_is_of_its_finalists() {
    with_bench(|bench| {
        let space = "//@ global 4\n//@ arg out[4]\n//@ expect out = i\n//@ define T in 1 to 12\n";
        let time = |macros: &Macros, _| Ok(1_000_000 * (1 + u64::from(macros["T"].abs_diff(7))));
        bench.device.define("a", Kernel::writing(|id| id).timed(time));
        fs::write(&bench.file, format!("{space}kernel void a(global int *out) {{ out[0] = T; }}")).unwrap();
        bench.server.settings.skips_oclgrind = true;
        bench.serve(Command::Tune);
        bench.serve(Command::Check);
        let (run, check) = (bench.latest.lock().clone(), bench.checked.lock().take().unwrap());
        let names = |outcome: &Outcome| Vec::from_iter(outcome.variants.iter().map(|own| own.name.clone()));
        assert_eq!((names(&check), check.run, check.is_finished()), (names(&run), run.run, true));
        assert_eq!(run.variants.len(), 4);
    });
}
