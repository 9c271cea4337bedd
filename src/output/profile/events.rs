//! The counters of a line or a variant in words, one kind of event at a time.

use super::words;
use crate::results::profile::{Counter, Counters, MemorySpace};

/// Any more than this over the ideal stands out.
pub const TOLERATED_WASTE: f64 = 0.1;

pub struct Event {
    /// `global loads`
    pub title: &'static str,
    /// `128 requests × 32 sectors (ideal 4)`
    pub text: String,
    pub is_wasteful: bool,
}

/// Only the kinds that happen, always in the same order.
pub fn of(counters: &Counters) -> Vec<Event> {
    use Counter::*;
    use MemorySpace::{Constant, Global, Local};
    let event = |title, count: Counter, text: String, is_wasteful| {
        (counters[count] > 0).then_some(Event { title, text, is_wasteful })
    };
    let requests = |title, space, [count, transactions, ideal]: [Counter; 3]| {
        let [requests, transactions, ideal] = [count, transactions, ideal].map(|counter| counters[counter]);
        let cost = words::cost(space, requests, transactions, ideal);
        let text = format!("{} × {cost}", words::amount_of(requests, "request", "requests"));
        event(title, count, text, transactions as f64 > (1.0 + TOLERATED_WASTE) * ideal as f64)
    };
    let atomics = |title, count: Counter, collisions: Counter| {
        let share = counters[collisions] as f64 / counters[count].max(1) as f64;
        let colliding = if share > 0.0 { words::percent(share) } else { "none".to_owned() };
        let text = format!("{}, of which {colliding} collide", words::amount(counters[count]));
        event(title, count, text, share > TOLERATED_WASTE)
    };
    let plain = |title, count, remark: &str| {
        event(
            title,
            count,
            format!("{}{remark}", words::amount(counters[count])),
            matches!(count, PrivateIndexed | VectorLanesStored),
        )
    };
    let all = [
        requests("global loads", Global, [GlobalLoadRequests, GlobalLoadSectors, GlobalLoadIdealSectors]),
        requests("global stores", Global, [GlobalStoreRequests, GlobalStoreSectors, GlobalStoreIdealSectors]),
        requests("local loads", Local, [LocalLoadRequests, LocalLoadPasses, LocalLoadIdealPasses]),
        requests("local stores", Local, [LocalStoreRequests, LocalStorePasses, LocalStoreIdealPasses]),
        requests("constant loads", Constant, [ConstantRequests, ConstantPasses, ConstantRequests]),
        atomics("global atomics", GlobalAtomics, GlobalAtomicCollisions),
        atomics("local atomics", LocalAtomics, LocalAtomicCollisions),
        plain("image reads", ImageReads, ""),
        plain("image writes", ImageWrites, ""),
        plain("barriers", Barriers, ", counted by warp"),
        plain("branches", DivergentBranches, " taken by a part of a warp"),
        plain("private arrays", PrivateIndexed, " indexed at run time"),
        plain("vector lanes", VectorLanesStored, " stored for that"),
    ];
    all.into_iter().flatten().collect()
}
