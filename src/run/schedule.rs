//! Shares the groups of one device among its workers.
//!
//! The main worker is the warmest, and takes the first group. Where more programs have to be
//! compiled, helpers take groups from the same queue, and hand back what is too large for them.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::RunContext;
use super::groups::Group;
use crate::device::{Pool, WorkerLease};

/// A GPU context takes about half a gigabyte, and more compilers than this gain little.
const MAX_HELPERS: usize = 5;

/// Does a group's work, and returns the rest of the group if it has to be left to the main worker.
pub type Work<'a> = &'a (dyn Fn(&mut WorkerLease, Group) -> Option<Group> + Sync);

struct Queue {
    waiting: VecDeque<Group>,
    handed_back: Vec<Group>,
}

impl Queue {
    /// What was handed back goes first and in order, or its baseline would keep others waiting.
    fn next_for_main(&mut self) -> Option<Group> {
        let earliest = (0..self.handed_back.len()).min_by_key(|&at| self.handed_back[at].members[0].0);
        match earliest {
            Some(at) => Some(self.handed_back.swap_remove(at)),
            None => self.waiting.pop_front(),
        }
    }
}

/// The most that work side by side on one device.
pub fn workers(context: &RunContext) -> usize {
    context.cores.min(1 + MAX_HELPERS)
}

pub fn share(context: &RunContext, pool: &Pool, groups: Vec<Group>, work: Work) {
    let helpers = count_helpers(context, pool, &groups);
    let queue = Mutex::new(Queue { waiting: groups.into(), handed_back: Vec::new() });
    let next = || queue.lock().next_for_main();
    let work: Work = &|lease, group| {
        lease.replace_worker_if_worn();
        work(lease, group)
    };

    pool.grow(1 + helpers);
    let mut main = context.lease(&pool.device);
    // If this fails, so will the first request, which then names the cause.
    let _ = main.acquire(|| false);
    let mut first = next();
    // With so few cores a second compiler slows the first, whose result is being waited for.
    if let Some(group) = first.take_if(|_| context.is_live && context.cores <= 2) {
        work(&mut main, group);
    }
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|| help(context, pool, &queue, work));
        }
        while let Some(group) = first.take().or_else(next) {
            work(&mut main, group);
        }
    });
    // The helpers may have handed back more at the very end.
    while let Some(group) = next() {
        work(&mut main, group);
    }
}

/// One for each further program to compile. A bundle of all the programs is built here, since helpers could
/// only wait for it. If the cache had it, they would take longer to start than the rest of the work does.
fn count_helpers(context: &RunContext, pool: &Pool, groups: &[Group]) -> usize {
    let unbuilt = groups.iter().filter(|group| !context.builds.knows(&group.program)).count();
    if let Some(first) = groups.first()
        && first.bundle.as_ref().is_some_and(|shared| shared.bundle.members.len() == unbuilt)
    {
        let before = context.builds.compiles();
        first.build_bundle(context, &mut context.lease(&pool.device));
        if context.builds.knows(&first.program) && context.builds.compiles() == before {
            return 0;
        }
    }
    unbuilt.min(workers(context)).saturating_sub(1)
}

fn help(context: &RunContext, pool: &Pool, queue: &Mutex<Queue>, work: Work) {
    let mut lease = WorkerLease::helper(pool, context.options.limits, context.cancel);
    // A group is taken only once a worker is ready, since another may get to it sooner.
    while lease.acquire(|| queue.lock().waiting.is_empty()).unwrap_or(false) {
        let Some(group) = queue.lock().waiting.pop_front() else { return };
        if let Some(rest) = work(&mut lease, group) {
            queue.lock().handed_back.push(rest);
        }
    }
}
