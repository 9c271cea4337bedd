//! Writing settings into the file. What the kernels are given before and after is the judge.

use std::fs;

use super::*;

pub(super) const KERNELS: &str = "kernel void a(global int *out, int n) { out[get_global_id(0)] = n; }
kernel void b(global int *out, int n) { out[get_global_id(0)] += n; }
";

/// Directives are separated by `;` here.
pub(super) fn lines(directives: &str) -> Vec<String> {
    directives.split(';').map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

pub(super) fn source(directives: &str) -> String {
    lines(directives).iter().map(|line| format!("//@ {line}\n")).collect::<String>() + KERNELS
}

impl Bench<'_> {
    pub(super) fn start(&mut self, directives: &str, overrides: &str) {
        self.device.define("a", Kernel::writing(|id| id));
        self.device.define("b", Kernel::writing(|id| id));
        fs::write(&self.file, source(directives)).unwrap();
        self.server.settings.overrides = lines(overrides);
        self.serve(Command::Saved);
    }

    /// What each variant has done, in terms that owe nothing to the code under test.
    pub(super) fn behaviour(&self) -> Vec<String> {
        let describe = |variant: &Arc<crate::results::VariantResult>| {
            let plan = variant.plan.as_ref().map(|plan| {
                let launches: Vec<_> = plan.passes().map(|pass| pass.unroll()).collect();
                let buffers = plan.passes().flat_map(|pass| &pass.buffers);
                let inputs: Vec<_> = buffers
                    .map(|own| (&own.shape, own.contents.as_ref().map(|array| array.bytes.to_vec())))
                    .collect();
                let mut options: Vec<&str> = plan.program.options.split(' ').collect();
                options.sort_unstable();
                let mut checks: Vec<&str> = plan.checks.iter().map(|check| check.wanted.text()).collect();
                checks.sort_unstable();
                format!("{launches:?} {inputs:?} {options:?} {checks:?}")
            });
            format!("{} {:?} {plan:?}", variant.name, variant.spec.compared)
        };
        self.latest.lock().variants.iter().map(describe).collect()
    }

    /// The file's new directives. Checks that it runs as before, or else that it is untouched.
    fn write(&mut self) -> Result<String> {
        let (old, before, run) =
            (fs::read_to_string(&self.file).unwrap(), self.behaviour(), self.latest.lock().clone());
        self.serve(Command::Write(run.clone()));
        let new = fs::read_to_string(&self.file).unwrap();
        self.written.lock().take().unwrap().inspect_err(|_| assert_eq!(new, old))?;
        self.serve(Command::Saved);
        assert_eq!(self.behaviour(), before, "{old}with {:?} became\n{new}", run.overrides);
        Ok(new.strip_suffix(KERNELS).unwrap().replace("//@ ", "").trim().replace('\n', "; "))
    }
}

/// Leaves nothing to guess.
pub(super) const STATED: &str = "global 4; arg out[64] = zeros";

#[test]
fn overrides_keep_their_meaning() {
    with_bench(|bench| {
        for (file, overrides, wanted) in [
            ("let n = 3", "let n = 2 * n", "let n = 3; let n = 2 * n"),
            ("let n = 3", "let n = 5; let n = n + 1", "let n = 5; let n = n + 1"),
            ("let n = 3; let n = n + 1", "let n = 5", "let n = 5"),
            (
                "let n = 3; kernel b; let n = n + 1",
                "let n = 2 * n",
                "let n = 3; kernel b; let n = n + 1; let n = 2 * n; kernel a; let n = 2 * n",
            ),
            ("define T = 2; let n = T", "let T = 4", "define T = 4; let n = T"),
            ("define T = 2; let n = T", "let T in 4, 8", "define T in 4, 8; let n = T"),
            ("define T = 2; let n = T", "scale T in 4, 8", "define T = 2; scale T in 4, 8; let n = T"),
            ("let n = 1", "define T = 2; let T = 3", "let n = 1; define T = 2; let T = 3"),
            ("let n = 1; local 2; setup b", "local 4", "let n = 1; local 2; setup b; local 4"),
            ("arg n = 8", "let n = 4", "let n = 4"),
            ("let n in 1, 2", "let n = 4", "let n in 1, 2; let n = 4"),
            ("let n in 1, 2; let n = 2", "let n = 4", "let n in 1, 2; let n = 4"),
            ("let n in 1, 2; let n = 2", "let n in 3, 4", "let n in 3, 4"),
            ("let n in 1, 2", "compare a; compare b", "let n in 1, 2; compare a; compare b"),
            ("let n in 1, 2; compare a; compare b", "compare b, a", "let n in 1, 2; compare b, a"),
            ("let n = 1; kernel a; local 2", "local 4", "let n = 1; local 4; kernel a; local 4"),
            (
                "let n = 1",
                "global 8; run a; global 16; run b",
                "let n = 1; global 8; run a; global 16; run b",
            ),
            (
                "let n = 1",
                "variant z; run b; variant y; run a",
                "let n = 1; variant z; run b; variant y; run a",
            ),
            ("let n = 1", "variant b; variant a", "let n = 1; variant b; variant a"),
            (
                "let n = 1; variant x; run a",
                "variant y; run b",
                "let n = 1; variant x; run a; variant y; run b",
            ),
            (
                "let n = 1; variant a; global 2; variant b",
                "kernel a; global 8",
                "let n = 1; variant a; global 8; variant b",
            ),
            (
                "let n = 1; kernel a; options -DX=1",
                "options -DX=2",
                "let n = 1; kernel a; options -DX=1; options -DX=2; kernel b; options -DX=2",
            ),
        ] {
            bench.start(&format!("{STATED}; {file}"), overrides);
            let written =
                bench.write().unwrap_or_else(|error| panic!("{file} | {overrides}: {}", error.message));
            assert_eq!(written, format!("{STATED}; {wanted}"));
        }
    });
}

#[test]
fn what_cannot_be_written_is_refused_with_the_reason() {
    with_bench(|bench| {
        for (file, overrides, reason) in [
            ("let n = 1; run a", "repeat 3; run a; end", "`a` would get other steps"),
            ("let n = 1; variant x; run a", "run b", "`x` would get other steps"),
            ("let n in 1, 2", "arg n = 5", "`a[n=1]` would get other arguments"),
            ("let n in 1, 2; compare a[n=1], a[n=2]", "let n = 3", "there is no variant `a[n=1]`"),
        ] {
            bench.start(&format!("{STATED}; {file}"), overrides);
            let message = bench.write().unwrap_err().message;
            assert!(message.ends_with(reason), "{message}");
        }
    });
}

#[test]
fn a_guess_replaces_nothing_that_another_variant_states() {
    with_bench(|bench| {
        bench.start("let n = 1; arg out[2K] = ones; variant x; run a; variant y; global 8; run a", "");
        assert!(bench.write().unwrap().contains("variant y; global 8"));
        assert!(bench.latest.lock().variants.iter().all(|own| own.plan.as_ref().unwrap().guesses.is_empty()));
    });
}

#[test]
fn each_step_keeps_its_own_guessed_range() {
    with_bench(|bench| {
        bench.start("run a; run b; kernel a; arg n = 2; kernel b; arg n = 8", "");
        let written = bench.write().unwrap();
        assert!(written.starts_with("global 2; arg out[8]; run a; global 8; run b"), "{written}");
    });
}

#[test]
fn a_guess_for_one_point_of_a_sweep_is_not_forced_on_the_others() {
    with_bench(|bench| {
        bench.server.settings.run.only = vec!["a[m=8]".into()];
        let stated = "let n = 1; let m in 8, 16; arg out[m] = zeros";
        bench.start(stated, "");
        assert_eq!(bench.write().unwrap(), stated);
    });
}

#[test]
fn a_grown_buffer_that_stays_a_guess_is_no_reason_to_refuse() {
    with_bench(|bench| {
        bench.start("", "");
        bench.device.define("a", Kernel::new(|item| item.write("out", 2 * item.id, 1)));
        bench.server.settings.run.only = vec!["a".into()];
        bench.server.settings.overrides = lines("define T = 1; scale m in 64, 128; global m");
        bench.serve(Command::Saved);
        assert!(bench.latest.lock().variants[0].plan.as_ref().unwrap().timed.buffers[0].len() > 64);
        assert!(!bench.write().unwrap().contains("arg out"));
    });
}

#[test]
fn a_run_is_not_written_once_a_file_has_changed_or_a_second_time() {
    with_bench(|bench| {
        let data = bench.file.with_file_name("in.txt");
        fs::write(&data, "1 2 3 4").unwrap();
        bench.start("let n = 1; global 4; arg out = file(\"in.txt\")", "let n = 2 * n");
        fs::write(&data, "1 2 3 4 5").unwrap();
        assert!(bench.write().unwrap_err().message.contains("has changed"));

        bench.serve(Command::Saved);
        let run = bench.latest.lock().clone();
        bench.server.serve(vec![Command::Write(run.clone()), Command::Write(run)], &Cancel::default());
        assert!(bench.written.lock().take().unwrap().is_err());
        assert_eq!(fs::read_to_string(&bench.file).unwrap().matches("2 * n").count(), 1);
    });
}

#[test]
fn any_mix_of_directives_is_written_faithfully_or_not_at_all() {
    let pieces = lines(
        "let n = 3; let n = n + 1; let n in 1, 2; arg n = 7; define T = 2; let T = 3; scale T in 1, 2; global 8;
         global 16; local 2; local 4; offset 1; arg out[64] = iota; arg out = ones; options -DX=1; options -DX=2;
         kernel a; kernel b; variant a; variant b; run a; run b; setup b; compare a; compare; expect out = i",
    );
    let mut random = fastrand::Rng::with_seed(1);
    let mut some = |most: usize| {
        let count = random.usize(..=most);
        (0..count).map(|_| pieces[random.usize(..pieces.len())].clone()).collect::<Vec<_>>().join(";")
    };
    let (mut tried, mut written) = (0, 0);
    with_bench(|bench| {
        for _ in 0..50 {
            let (file, overrides) = (format!("let n = 1; {}", some(6)), some(4));
            bench.start(&file, &overrides);
            if bench.latest.lock().variants.iter().any(|variant| variant.plan.is_some()) {
                tried += 1;
                written += usize::from(bench.write().is_ok());
            }
        }
    });
    assert!(written * 10 >= tried * 8 && tried > 0, "{written} of {tried}");
}
