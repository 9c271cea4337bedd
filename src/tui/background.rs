//! Work that is too slow for a frame. None of it runs while a CPU device takes samples.

use std::any::Any;
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, unbounded};
use parking_lot::Mutex;

use super::message::{Message, Work};
use crate::device::quiet;

/// More than one frame ever asks for.
const REMEMBERED: usize = 8;

type Answer = Arc<dyn Any + Send + Sync>;
type Task = Box<dyn FnOnce() -> Answer + Send>;
/// What was asked for lately, the newest last.
type Questions = Mutex<VecDeque<(u64, Option<Answer>)>>;

pub struct Background {
    questions: Arc<Questions>,
    tasks: Sender<(u64, Task)>,
    messages: Sender<Message>,
}

impl Background {
    pub fn new(messages: Sender<Message>) -> Self {
        let (tasks, queue) = unbounded();
        let questions = Arc::new(Questions::default());
        let (shared, wake) = (questions.clone(), messages.clone());
        std::thread::spawn(move || answer_all(&queue, &shared, &wake));
        Self { questions, tasks, messages }
    }

    /// Does work that a key has asked for.
    pub fn spawn(&self, work: Work) {
        let messages = self.messages.clone();
        std::thread::spawn(move || {
            let notice = in_turn(work);
            let _ = messages.send(Message::Finished(notice));
        });
    }

    /// The value of a slow function, once it is known. A pane asks each time it draws, and makes do
    /// until then. `key` must hold all that the value depends on.
    pub fn get<T: Any + Send + Sync>(
        &self,
        key: impl Hash,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<Arc<T>> {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        let (key, mut questions) = (hasher.finish(), self.questions.lock());
        let known = questions.iter().position(|(asked, _)| *asked == key).and_then(|at| questions.remove(at));
        if known.is_none() {
            let _ = self.tasks.send((key, Box::new(move || Arc::new(work()))));
        }
        let answer = known.and_then(|(_, answer)| answer);
        questions.push_back((key, answer.clone()));
        if questions.len() > REMEMBERED {
            // The newest answer is kept, to stand in for those that are still to come.
            let newest = questions.iter().rposition(|(_, answer)| answer.is_some());
            questions.remove(usize::from(newest == Some(0)));
        }
        answer?.downcast().ok()
    }

    /// The value of this type that was asked for last, among those that are known.
    pub fn newest<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.questions.lock().iter().rev().find_map(|(_, answer)| answer.clone()?.downcast().ok())
    }
}

fn in_turn<T>(work: impl FnOnce() -> T) -> T {
    let _turn = quiet::take_turn();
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

    #[test]
    fn no_work_starts_while_a_cpu_device_takes_samples() {
        let (sender, messages) = unbounded();
        let background = Background::new(sender);
        let sampling = quiet::take_turn();
        background.spawn(Box::new(|| None));
        assert_eq!(background.get("key", || 7), None);
        assert!(messages.recv_timeout(Duration::from_millis(100)).is_err());
        drop(sampling);
        assert_eq!(messages.iter().take(2).count(), 2);
        assert_eq!(background.get("key", || 8), Some(Arc::new(7)));
    }
}
