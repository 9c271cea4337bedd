//! Work that is too slow for a frame. A pane asks for it each time it draws, and makes do until the
//! answer is there.

use std::any::Any;
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crossbeam_channel::{Sender, unbounded};
use parking_lot::Mutex;

use crate::engine::QUIET;

/// More than one frame ever asks for.
const REMEMBERED: usize = 8;

type Answer = Arc<dyn Any + Send + Sync>;
type Task = Box<dyn FnOnce() -> Answer + Send>;
/// What was asked for lately, the newest last.
type Questions = Mutex<VecDeque<(u64, Option<Answer>)>>;

pub struct Later {
    questions: Arc<Questions>,
    tasks: Sender<(u64, Task)>,
}

impl Later {
    pub fn new(on_answer: impl Fn() + Send + 'static) -> Self {
        let (tasks, queue) = unbounded::<(u64, Task)>();
        let questions = Arc::new(Questions::default());
        let shared = questions.clone();
        std::thread::spawn(move || {
            let mut waiting = Vec::new();
            // The newest question first: the user has moved on from the older ones.
            while let Some((key, task)) = waiting.pop().or_else(|| queue.recv().ok()) {
                if shared.lock().iter().any(|(asked, _)| *asked == key) {
                    let quiet = QUIET.lock();
                    let answer = task();
                    drop(quiet);
                    shared
                        .lock()
                        .iter_mut()
                        .filter(|(asked, _)| *asked == key)
                        .for_each(|(_, slot)| *slot = Some(answer.clone()));
                    on_answer();
                }
                waiting.extend(queue.try_iter());
            }
        });
        Self { questions, tasks }
    }

    /// `key` must hold all that the answer depends on.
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
            questions.pop_front();
        }
        answer?.downcast().ok()
    }
}
