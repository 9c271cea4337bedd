//! Which variants are profiled after a run, and in what order. What the profiles say does not matter here.

use super::{Bench, with_bench};
use crate::host::Cancel;
use crate::results::profile::{Model, Profile};
use crate::run::fake::{Kernel, Rig};
use crate::session::Command;
use crate::session::profile_queue::ProfileQueue;

const SWEEP: &str = "//@ global 4\n//@ let v in 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\nkernel void a(global int *out, int v) { out[0] = v; }\n";

impl Bench<'_> {
    fn save_sweep(&mut self, is_on_demand: bool) {
        self.server.settings.profile = Some(Model::Nvidia);
        self.server.settings.profiles_on_demand = is_on_demand;
        self.device.define("a", Kernel::writing(|id| id));
        std::fs::write(&self.file, SWEEP).unwrap();
        self.serve(Command::Saved);
        // The fake device cannot run a traced kernel. Without it, each profile is an error at once.
        self.server.engine.real.pools.clear();
    }

    fn profiled(&self) -> Vec<usize> {
        let latest = self.latest.lock();
        (0..latest.variants.len()).filter(|&id| latest.variants[id].profile.is_some()).collect()
    }

    /// Returns the variants in the order in which their profiles came.
    fn finish_profiles(&mut self) -> Vec<usize> {
        let mut order = Vec::new();
        while self.server.has_follow_up() {
            let before = self.profiled();
            self.server.follow_up(&Cancel::default());
            order.extend(self.profiled().into_iter().filter(|id| !before.contains(id)));
        }
        order
    }

    fn focus(&mut self, id: usize) {
        let key = self.latest.lock().variants[id].key().clone();
        self.serve(Command::Focus(key));
    }
}

#[test]
fn the_verdict_comes_first_and_then_every_profile() {
    with_bench(|bench| {
        bench.save_sweep(false);
        let count = bench.latest.lock().variants.len();
        assert!(count > 10 && bench.latest.lock().is_finished() && bench.profiled().is_empty());
        assert_eq!(bench.finish_profiles(), Vec::from_iter(0..count));
        assert_eq!(bench.latest.lock().history.len(), 1);
    });
}

#[test]
fn a_long_sweep_is_profiled_as_far_as_it_is_looked_at() {
    with_bench(|bench| {
        bench.save_sweep(true);
        bench.focus(10);
        bench.focus(9);
        assert_eq!(bench.finish_profiles(), [9, 0, 1, 2, 3, 4, 5, 6, 7]);
        bench.focus(11);
        assert_eq!(bench.finish_profiles(), [11]);
    });
}

#[test]
fn an_interrupted_profile_is_begun_anew_but_not_a_cancelled_one() {
    with_bench(|bench| {
        bench.save_sweep(true);
        let interrupted = Cancel::default();
        interrupted.set();
        bench.server.follow_up(&interrupted);
        assert!(bench.profiled().is_empty());
        bench.server.follow_up(&Cancel::default());
        assert_eq!(bench.profiled(), [0]);

        bench.serve(Command::Cancel);
        assert!(bench.finish_profiles().is_empty());
        let second = bench.latest.lock().variants[1].profile.clone();
        assert_eq!(second.unwrap().unwrap_err().message, "the profile was cancelled");
    });
}

#[test]
fn another_model_takes_the_old_profiles_away_and_runs_nothing() {
    with_bench(|bench| {
        bench.save_sweep(true);
        bench.finish_profiles();
        bench.serve(Command::Model(Model::Amd));
        assert!(bench.profiled().is_empty());
        assert_eq!((bench.finish_profiles().len(), bench.latest.lock().run), (8, 1));
    });
}

#[test]
fn a_profile_is_kept_while_the_plan_and_the_lines_stay_the_same() {
    let source = |head: &str| format!("{head}\nkernel void a(global int *out) {{ out[0] = 1; }}\n");
    let (rig, mut queue) = (Rig::new([("a", Kernel::writing(|_| 1))]), ProfileQueue::default());
    queue.start(rig.verify(&source("//@ global 4\n// one")), Model::Nvidia, true);
    queue.record(0, Ok(Profile::default()));
    let mut is_kept = |head: &str, model: Model| {
        queue.start(rig.verify(&source(head)), model, true);
        queue.next().is_none()
    };
    assert!(is_kept("//@ global 4\n// two", Model::Nvidia));
    assert!(!is_kept("//@ global 4\n// one\n// more", Model::Nvidia));
    assert!(!is_kept("//@ global 8\n// one", Model::Nvidia));
    assert!(!is_kept("//@ global 4\n// one", Model::Amd));
    assert!(is_kept("//@ global 4\n// one", Model::Nvidia));
}
