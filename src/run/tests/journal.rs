use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::tuning::{assert_tells, falling, fates, limits, tuner, tuning, winner};
use super::*;
use crate::results::tuning::Fate;

struct Journaled {
    folder: TempDir,
    path: PathBuf,
    text: String,
}

impl Journaled {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { path: folder.path().join("journal"), folder, text: source("define T in 1 to 6", &["a"]) }
    }

    /// As a new process would have it.
    fn rig(&self, points: usize) -> Rig {
        let mut rig = tuner([("a", falling(right()))]);
        (limits(&mut rig).points, limits(&mut rig).journal) = (Some(points), Some(self.path.clone()));
        rig
    }

    fn tune(&self, points: usize) -> Outcome {
        self.rig(points).measure(&self.text)
    }

    fn read(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, rig: &Rig, text: &str, words: &str) {
        let (before, outcome) = (self.read(), rig.measure(text));
        assert_tells(&outcome, words);
        assert_eq!((outcome.exit_code(), self.read()), (2, before));
    }
}

#[test]
fn a_tune_resumes_from_wherever_its_journal_was_cut_off() {
    let job = Journaled::new();
    job.tune(4);
    let whole = job.read();
    let ends = whole.match_indices('\n').flat_map(|(end, _)| [end - 5, end, end + 1]);
    for end in ends.chain([0]) {
        fs::write(&job.path, &whole[..end]).unwrap();
        let kept =
            whole[..end].split_inclusive('\n').filter(|line| line.contains("tried") && line.ends_with('\n'));
        let outcome = job.tune(6);
        assert_eq!((tuning(&outcome).resumed, &*winner(&outcome).name), (kept.count(), "a[T=6]"), "{end}");
        assert_eq!(job.read().matches("\"tried\"").count(), 6, "{end}");
    }
    let outcome = job.tune(6);
    assert_eq!((tuning(&outcome).resumed, &*winner(&outcome).name), (6, "a[T=6]"));
}

#[test]
fn a_point_that_keeps_killing_the_tune_is_passed_over() {
    let job = Journaled::new();
    job.tune(1);
    let (before, started) = (job.read(), "{\"started\":[{\"space\":0,\"picks\":[5]}]}\n");
    fs::write(&job.path, before.clone() + &started.repeat(2)).unwrap();
    assert_eq!(winner(&job.tune(2)).name, "a[T=6]");
    fs::write(&job.path, before + &started.repeat(3)).unwrap();
    for _ in 0..2 {
        assert_eq!(fates(&job.tune(6)), [(Fate::Right, 5), (Fate::Crash, 1)]);
    }
}

#[test]
fn a_journal_of_anything_else_is_refused_and_left_alone() {
    let mut job = Journaled::new();
    let (header, data) = (job.folder.path().join("k.h"), job.folder.path().join("data.txt"));
    job.text = format!("#include {header:?}\n//@ expect out = file({data:?})\n{}", job.text);
    let files = [(&header, "#define A 1\n"), (&data, "0 2 4 6 8 10 12 14\n")];
    files.iter().for_each(|(path, text)| fs::write(path, text).unwrap());
    winner(&job.tune(2));

    job.assert_refused(&job.rig(6), &job.text.replace("= 0", "= 1"), "the source <stdin> has changed");
    for (path, text) in files {
        fs::write(path, text.replace('1', "2")).unwrap();
        job.assert_refused(&job.rig(6), &job.text, &format!("{}, which the source uses", path.display()));
        fs::write(path, text).unwrap();
    }
    let mut rigs = [job.rig(6), job.rig(6), job.rig(6)];
    (rigs[0].overrides, rigs[1].options.seed, rigs[2].options.cold) = (vec!["let m = 1".into()], 1, true);
    for (rig, words) in rigs.iter().zip(["directives on the command line", "--seed", "--cold"]) {
        job.assert_refused(rig, &job.text, words);
    }
    let whole = job.read();
    for (text, words) in [
        (whole.replace("driver 1.0", "driver 0.9"), "the device has changed"),
        (whole.replace("journal\":1", "journal\":2"), "has version 2"),
        (whole.replace("\"picks\":[0],", "\"picks\":[9],"), "is damaged"),
        (whole.replacen("{\"started", "{", 1), "is damaged"),
        ("kernel void k() {}".to_owned(), "is not a journal"),
    ] {
        fs::write(&job.path, text).unwrap();
        job.assert_refused(&job.rig(6), &job.text, words);
    }
    fs::write(&job.path, format!("\u{feff}{}", whole.replace('\n', "\r\n"))).unwrap();
    assert_eq!(tuning(&job.tune(3)).resumed, 2);
    let other = fs::File::open(&job.path).unwrap();
    other.lock().unwrap();
    job.assert_refused(&job.rig(6), &job.text, "in use by another clplay");
}

#[test]
fn a_header_that_has_appeared_is_a_change() {
    let mut job = Journaled::new();
    let header = job.folder.path().join("fast.h");
    job.text = format!("#if T > 8\n#include {header:?}\n#endif\n{}", job.text);
    winner(&job.tune(2));
    fs::write(&header, "").unwrap();
    job.assert_refused(&job.rig(6), &job.text, "the source now uses");
}

#[test]
fn a_point_that_has_timed_out_is_tried_again_with_more_time() {
    let job = Journaled::new();
    job.tune(6);
    let last = |line: &&str| line.contains("a[T=6]");
    let whole = job.read();
    let line = whole.lines().find(last).unwrap();
    fs::write(&job.path, whole.replace(line, &line.replace("\"right\"", "\"timeout\""))).unwrap();
    assert_eq!(winner(&job.tune(6)).name, "a[T=5]");
    let mut patient = job.rig(6);
    patient.options.limits.launch *= 2;
    assert_eq!(winner(&patient.measure(&job.text)).name, "a[T=6]");
}
