//! Work that is too slow for a frame. None of it runs while a CPU device takes samples.

use std::any::Any;
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::sync::Arc;
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender, unbounded};
use parking_lot::Mutex;

use super::message::{Message, Work};
use crate::device::quiet;
use crate::diagnostic::Diagnostic;

/// More than one frame ever asks for.
const REMEMBERED: usize = 8;

type Answer = Arc<dyn Any + Send + Sync>;
type Task = Box<dyn FnOnce() -> Answer + Send>;
/// What was asked for lately, the newest last.
type Questions = Mutex<VecDeque<(u64, Option<Answer>)>>;

/// A value that may take too long for a frame. A pane asks for it when it is refreshed, looks it up
/// when it draws, and makes do until it is there.
pub struct Slow<T> {
    key: u64,
    /// Whether it fits into a frame after all.
    is_quick: bool,
    work: Box<dyn FnOnce() -> T + Send>,
}

impl<T> Slow<T> {
    /// `key` must hold all that the value depends on.
    pub fn new(key: impl Hash, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        Self { key: hasher.finish(), is_quick: false, work: Box::new(work) }
    }

    pub fn quick_if(self, is_quick: bool) -> Self {
        Self { is_quick, ..self }
    }
}

pub struct Background {
    questions: Arc<Questions>,
    tasks: Sender<(u64, Task)>,
    messages: Sender<Message>,
    /// The work that keys have asked for, each with what it has to tell.
    spawned: Mutex<Vec<JoinHandle<Option<Diagnostic>>>>,
}

impl Background {
    pub fn new(messages: Sender<Message>) -> Self {
        let (tasks, queue) = unbounded();
        let questions = Arc::new(Questions::default());
        let (shared, wake) = (questions.clone(), messages.clone());
        std::thread::spawn(move || answer_all(&queue, &shared, &wake));
        Self { questions, tasks, messages, spawned: Mutex::default() }
    }

    /// Does work that a key has asked for.
    pub fn spawn(&self, work: Work) {
        let messages = self.messages.clone();
        let mut spawned = self.spawned.lock();
        spawned.retain(|thread| !thread.is_finished());
        spawned.push(std::thread::spawn(move || {
            let notice = in_turn(work);
            let _ = messages.send(Message::Finished(notice.clone()));
            notice
        }));
    }

    /// Has the value worked out, unless that is quick or has been asked for lately.
    pub fn ask<T: Any + Send + Sync>(&self, Slow { key, is_quick, work }: Slow<T>) {
        if is_quick {
            return;
        }
        let mut questions = self.questions.lock();
        let known = questions.iter().position(|(asked, _)| *asked == key).and_then(|at| questions.remove(at));
        if known.is_none() {
            let _ = self.tasks.send((key, Box::new(move || Arc::new(work()))));
        }
        questions.push_back(known.unwrap_or((key, None)));
        if questions.len() > REMEMBERED {
            // The newest answer is kept, to stand in for those that are still to come.
            let newest = questions.iter().rposition(|(_, answer)| answer.is_some());
            questions.remove(usize::from(newest == Some(0)));
        }
    }

    /// The value, if it is quick or has been worked out. This starts no work.
    pub fn value<T: Any + Send + Sync>(&self, Slow { key, is_quick, work }: Slow<T>) -> Option<Arc<T>> {
        if is_quick {
            return Some(Arc::new(work()));
        }
        let questions = self.questions.lock();
        let (_, answer) = questions.iter().find(|(asked, _)| *asked == key)?;
        answer.clone()?.downcast().ok()
    }

    /// Whether all that was asked for lately has been worked out.
    pub fn is_idle(&self) -> bool {
        self.questions.lock().iter().all(|(_, answer)| answer.is_some())
    }

    /// The value of this type that was asked for last, among those that are known.
    pub fn newest<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.questions.lock().iter().rev().find_map(|(_, answer)| answer.clone()?.downcast().ok())
    }
}

impl Drop for Background {
    /// A file that is being saved is finished, even if the user has quit.
    fn drop(&mut self) {
        for thread in self.spawned.get_mut().drain(..).filter(|thread| !thread.is_finished()) {
            // Nobody reads the UI's signals any more, and the user must be able to give up.
            for &signal in signal_hook::consts::TERM_SIGNALS {
                let _ = signal_hook::flag::register_conditional_default(signal, Arc::new(true.into()));
            }
            let _ = writeln!(io::stderr(), "finishing; Ctrl-C gives up");
            if let Ok(Some(notice)) = thread.join() {
                let _ = writeln!(io::stderr(), "{}: {}", notice.severity.word(), notice.message);
            }
        }
    }
}

fn in_turn<T>(work: impl FnOnce() -> T) -> T {
    let _turn = quiet::for_heavy_work();
    work()
}

fn answer_all(queue: &Receiver<(u64, Task)>, questions: &Questions, wake: &Sender<Message>) {
    let mut waiting = Vec::new();
    // The newest question first: the user has moved on from the older ones.
    while let Some((key, task)) = waiting.pop().or_else(|| queue.recv().ok()) {
        if questions.lock().iter().any(|(asked, _)| *asked == key) {
            let answer = in_turn(task);
            if let Some((_, slot)) = questions.lock().iter_mut().find(|(asked, _)| *asked == key) {
                *slot = Some(answer);
            }
            let _ = wake.send(Message::Finished(None));
        }
        waiting.extend(queue.try_iter());
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::device::protocol::{DeviceInfo, DeviceKind};
    use crate::host::Cancel;

    #[test]
    fn a_save_under_way_is_finished_before_the_end() {
        let (background, (saved, has_saved)) = (Background::new(unbounded().0), unbounded());
        background.spawn(Box::new(move || {
            std::thread::sleep(Duration::from_millis(20));
            saved.send(()).unwrap();
            None
        }));
        drop(background);
        assert_eq!(has_saved.try_recv(), Ok(()));
    }

    #[test]
    fn no_work_starts_while_a_cpu_device_takes_samples() {
        let (sender, messages) = unbounded();
        let background = Background::new(sender);
        let cpu = DeviceInfo { kind: DeviceKind::Cpu, ..DeviceInfo::default() };
        let sampling = quiet::for_timing(&cpu, &Cancel::default());
        background.spawn(Box::new(|| None));
        background.ask(Slow::new("key", || 7));
        assert!(messages.recv_timeout(Duration::from_millis(100)).is_err());
        drop(sampling);
        assert_eq!(messages.iter().take(2).count(), 2);
        assert_eq!(background.value(Slow::new("key", || 8)), Some(Arc::new(7)));
    }
}
