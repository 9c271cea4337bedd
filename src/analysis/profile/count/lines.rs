//! Adds what the sites have done to the lines that they stand on.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::analysis::trace::LineWork;
use crate::diagnostic::Location;
use crate::results::profile::{AccessKind, AccessProfile, Counter, Counters, LineProfile, MemorySpace};

#[derive(Default)]
pub struct Lines(BTreeMap<(Arc<str>, usize), LineProfile>);

impl Lines {
    fn at(&mut self, at: &Location) -> &mut LineProfile {
        self.0.entry((at.file.clone(), at.line)).or_insert_with(|| LineProfile {
            at: Location::line(at.file.clone(), at.line, &at.text),
            kernel: String::new(),
            executions: 0,
            active_lanes: 0.0,
            counters: Counters::default(),
            accesses: Vec::new(),
            heat: 0.0,
        })
    }

    pub fn add(&mut self, at: &Location, counter: Counter, count: u64) {
        self.at(at).counters[counter] += count;
    }

    /// So many work-items have passed through the region, in so many warps, mostly of this kernel.
    pub fn add_work(&mut self, work: &LineWork, kernel: &str, items: u64, warps: f64) {
        let line = self.at(&work.at);
        if items > line.executions {
            (line.executions, line.active_lanes) = (items, items as f64 / warps);
            line.kernel = kernel.to_owned();
        }
        line.counters[Counter::Flops] += work.flops * items;
        line.counters[Counter::Operations] += work.operations * items;
        line.counters[Counter::Instructions] += (work.operations as f64 * warps).round() as u64;
        line.counters[Counter::PrivateIndexed] += work.private_indexed * items;
        line.counters[Counter::VectorLanesStored] += work.vector_lanes_stored * items;
    }

    pub fn add_access(&mut self, access: AccessProfile) {
        use Counter::*;
        let AccessProfile { requests, lanes, transactions, ideal_transactions: ideal, collisions, .. } =
            access;
        let counts = [requests, transactions, ideal, access.bytes()];
        let (counters, counts): (&[Counter], &[u64]) = match (access.space, access.kind) {
            (MemorySpace::Constant, _) => (&[ConstantRequests, ConstantPasses], &counts),
            (MemorySpace::Global, AccessKind::Load) => {
                (&[GlobalLoadRequests, GlobalLoadSectors, GlobalLoadIdealSectors, GlobalLoadBytes], &counts)
            }
            (MemorySpace::Global, AccessKind::Store) => (
                &[GlobalStoreRequests, GlobalStoreSectors, GlobalStoreIdealSectors, GlobalStoreBytes],
                &counts,
            ),
            (MemorySpace::Local, AccessKind::Load) => {
                (&[LocalLoadRequests, LocalLoadPasses, LocalLoadIdealPasses], &counts)
            }
            (MemorySpace::Local, AccessKind::Store) => {
                (&[LocalStoreRequests, LocalStorePasses, LocalStoreIdealPasses], &counts)
            }
            (MemorySpace::Global, AccessKind::Atomic) => {
                (&[GlobalAtomics, GlobalAtomicCollisions], &[lanes, collisions])
            }
            (MemorySpace::Local, AccessKind::Atomic) => {
                (&[LocalAtomics, LocalAtomicCollisions], &[lanes, collisions])
            }
        };
        let line = self.at(&access.at);
        for (&counter, count) in counters.iter().zip(counts) {
            line.counters[counter] += count;
        }
        line.counters[GlobalLoadRepeatedSectors] += access.repeated_sectors;
        line.accesses.push(access);
    }

    /// By file and line.
    pub fn finish(self) -> Vec<LineProfile> {
        let mut lines: Vec<LineProfile> = self.0.into_values().collect();
        for line in &mut lines {
            line.accesses.sort_by_key(|access| (access.at.span().start, access.kind));
        }
        lines
    }
}
