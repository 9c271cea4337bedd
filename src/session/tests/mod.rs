//! The history of saves, on a fake device.

mod checks;
mod keeping;
mod profiles;
mod writing;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::follow_up::FollowUp;
use super::server::Server;
use super::watch::Watcher;
use super::*;
use crate::device::{Entry, Runtime};
use crate::diagnostic::Result;
use crate::host::Cancel;
use crate::results::{Mode, Outcome};
use crate::run::fake::{FakeDevice, Kernel};

struct Bench<'a> {
    server: Server<'a>,
    device: FakeDevice,
    file: PathBuf,
    latest: &'a Mutex<Arc<Outcome>>,
    written: &'a Mutex<Option<Result<Written>>>,
    checked: &'a Mutex<Option<Arc<Outcome>>>,
}

fn with_bench(test: impl FnOnce(&mut Bench)) {
    let (folder, device) = (tempfile::tempdir().unwrap(), FakeDevice::new(0));
    let mut engine = Engine::new().unwrap();
    engine.real.catalog.entries.push(Entry {
        info: device.info.clone(),
        runtime: Runtime::System,
        position: 0,
    });
    engine.real.pools.push(device.pool());
    let file = folder.path().join("k.cl");
    let settings =
        Settings { inputs: vec![Input::File(file.clone())], mode: Mode::Once, ..Settings::default() };
    let latest = Mutex::new(Arc::new(Outcome::new(Mode::Once)));
    let (written, checked) = (Mutex::new(None), Mutex::new(None));
    let tell = |update| match update {
        Update::Outcome(outcome) | Update::Profiled(outcome) | Update::Sharpened(outcome) => {
            *latest.lock() = outcome
        }
        Update::Written(_, result) => *written.lock() = Some(result),
        Update::Checked(check) => *checked.lock() = Some(check),
        _ => {}
    };
    test(&mut Bench {
        server: Server::new(engine, settings, &tell, Watcher::new(true, || {})),
        device,
        file,
        latest: &latest,
        written: &written,
        checked: &checked,
    });
}

impl Bench<'_> {
    fn save(&mut self, version: usize, b: Kernel) {
        self.device.define("a", Kernel::writing(|id| id));
        self.device.define("b", b);
        let kernel =
            |name| format!("kernel void {name}(global int *out) {{ out[get_global_id(0)] = {version}; }}\n");
        std::fs::write(&self.file, kernel("a") + &kernel("b")).unwrap();
        self.serve(Command::Saved);
    }

    fn serve(&mut self, command: Command) {
        self.server.serve(vec![command], &Cancel::default());
    }

    /// The run that each variant was compared with.
    fn since(&self) -> Vec<String> {
        let latest = self.latest.lock();
        latest
            .variants
            .iter()
            .map(|variant| variant.change.as_ref().map_or("", |change| &change.since).to_owned())
            .collect()
    }
}

#[test]
fn a_run_that_is_done_again_keeps_its_place_and_its_comparison() {
    with_bench(|bench| {
        bench.save(1, Kernel::writing(|id| id));
        bench.save(2, Kernel::writing(|id| id));
        bench.serve(Command::Refresh(None));
        assert_eq!((bench.since(), bench.latest.lock().history.len()), (vec!["save 1".to_owned(); 2], 2));
    });
}

#[test]
fn a_save_counts_once_whatever_command_comes_with_it() {
    with_bench(|bench| {
        bench.save(1, Kernel::writing(|id| id));
        let settings = bench.server.settings.clone();
        let apply = || Command::Apply(Box::new(settings.clone()), "settings written".into());
        let orders = [
            vec![vec![Command::Saved], vec![apply()]],
            vec![vec![Command::Saved, apply()]],
            vec![vec![apply()], vec![Command::Saved]],
            vec![vec![Command::Refresh(None)], vec![Command::Saved]],
        ];
        for (save, batches) in (2..).zip(orders) {
            let text = std::fs::read_to_string(&bench.file).unwrap();
            std::fs::write(&bench.file, text + "\n").unwrap();
            for commands in batches {
                bench.server.serve(commands, &Cancel::default());
            }
            assert_eq!(bench.latest.lock().save, save);
        }
    });
}

#[test]
fn sharpening_comes_after_every_check_and_profile_unless_it_is_cancelled() {
    with_bench(|bench| {
        bench.save(1, Kernel::writing(|id| id));
        let outcome = Outcome { is_sharpening: true, ..Outcome::clone(&bench.latest.lock()) };
        let settings =
            Settings { checks_unasked: true, profile: Some(Default::default()), ..Settings::default() };
        let told = Mutex::new(Vec::new());
        let tell = |update| match update {
            Update::CheckedUnasked(check) if check.is_finished() => told.lock().push("checked"),
            Update::AllProfiled(_) => told.lock().push("profiled"),
            Update::Sharpened(outcome) if !outcome.is_sharpening => told.lock().push("sharpened"),
            _ => {}
        };
        let mut follow_up = FollowUp::new(&tell);
        follow_up.start(outcome.clone(), &settings);
        while follow_up.has_work() {
            follow_up.advance(&mut bench.server.engine, &settings, &Cancel::default());
        }
        assert_eq!(std::mem::take(&mut *told.lock()), ["checked", "profiled", "sharpened"]);

        follow_up.start(outcome.clone(), &settings);
        follow_up.cancel();
        assert!(!follow_up.has_work() && told.lock().ends_with(&["sharpened"]));
        follow_up.start(outcome, &settings);
        follow_up.stop();
        assert!(!follow_up.has_work());
    });
}

#[test]
fn a_pin_that_a_save_interrupts_is_completed_before_that_save_runs() {
    with_bench(|bench| {
        // Half way through the pinned files, `b` cancels the work in hand, as a save would.
        let interrupted: Arc<Mutex<Option<Cancel>>> = Arc::default();
        let shared = interrupted.clone();
        bench.save(
            1,
            Kernel::new(move |item| {
                shared.lock().take().inspect(Cancel::set);
                item.write("out", item.id, item.id);
            }),
        );
        bench.save(2, Kernel::writing(|id| id));
        let cancel = Cancel::default();
        *interrupted.lock() = Some(cancel.clone());
        bench.server.serve(vec![Command::Pin(Some(1))], &cancel);
        assert!(cancel.is_set());

        bench.save(3, Kernel::writing(|id| id));
        assert_eq!((bench.since(), bench.latest.lock().pinned), (vec!["save 1".to_owned(); 2], Some(1)));
        bench.serve(Command::Pin(None));
        assert_eq!(bench.since(), ["save 2"; 2]);
    });
}
