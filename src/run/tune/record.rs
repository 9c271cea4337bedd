//! All that is kept of the points that a tune has tried. It tells the search and the journal of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::journal::{Entry, Journal, Past};
use super::points::Subject;
use crate::diagnostic::Diagnostic;
use crate::results::tuning::{Fate, FateCount};
use crate::search::{Grid, Observation, Point, Search};

pub struct Record {
    pub search: Search,
    journal: Option<Journal>,
    /// In the order in which they were first tried.
    entries: Vec<Entry>,
    /// By name, since two points with the same values count as one.
    positions: HashMap<String, usize>,
    /// The positions of those of each fate.
    by_fate: BTreeMap<Fate, BTreeSet<usize>>,
    /// The time and the position of each right one.
    ranking: BTreeSet<(u64, usize)>,
    pub resumed: usize,
    /// Those that were under way when an earlier tune died.
    pub unfinished: Vec<Point>,
    /// It ends the search.
    pub machine_fault: Option<Diagnostic>,
}

impl Record {
    pub fn new(grids: Vec<Grid>, seed: u64) -> Self {
        Self {
            search: Search::new(grids, seed),
            journal: None,
            entries: Vec::new(),
            positions: HashMap::new(),
            by_fate: BTreeMap::new(),
            ranking: BTreeSet::new(),
            resumed: 0,
            unfinished: Vec::new(),
            machine_fault: None,
        }
    }

    pub fn resume(&mut self, journal: Journal, past: Past) {
        past.entries.into_iter().for_each(|entry| self.add(entry));
        (self.journal, self.resumed, self.unfinished) = (Some(journal), self.tried(), past.unfinished);
    }

    /// Call before the points are launched.
    pub fn start(&mut self, subjects: &[Subject]) {
        if let Some(journal) = &mut self.journal {
            let new = subjects.iter().filter(|subject| !self.positions.contains_key(&subject.name()));
            journal.start(new.map(|subject| subject.point.clone()));
        }
    }

    /// It replaces any earlier entry of its name.
    pub fn add(&mut self, entry: Entry) {
        if entry.machine_fault.is_some() {
            self.machine_fault = entry.machine_fault;
            return;
        }
        if let Some(journal) = &mut self.journal {
            journal.record(&entry);
        }
        self.search.observe(entry.point.clone(), observation(&entry));
        let at = *self.positions.entry(entry.name.clone()).or_insert(self.entries.len());
        if let Some(old) = self.entries.get(at) {
            self.by_fate.entry(old.fate).or_default().remove(&at);
            self.ranking.remove(&(old.ns.unwrap_or(0), at));
        }
        self.by_fate.entry(entry.fate).or_default().insert(at);
        if let (Fate::Right, Some(ns)) = (entry.fate, entry.ns) {
            self.ranking.insert((ns, at));
        }
        match self.entries.get_mut(at) {
            Some(old) => *old = entry,
            None => self.entries.push(entry),
        }
    }

    /// Whether a point of this name has been tried. If so, the search learns that this one is the same.
    pub fn recalls(&mut self, point: &Point, name: &str) -> bool {
        let known = self.get(name).map(observation);
        known.inspect(|&known| self.search.observe(point.clone(), known)).is_some()
    }

    /// Gives the error, if the journal could not be written.
    pub fn stop(&mut self) -> Option<Diagnostic> {
        self.journal.as_mut()?.stop()
    }

    pub fn tried(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        Some(&self.entries[*self.positions.get(name)?])
    }

    /// In the order in which they were tried.
    pub fn with_fate(&self, fate: Fate) -> impl Iterator<Item = &Entry> {
        self.by_fate.get(&fate).into_iter().flatten().map(|&at| &self.entries[at])
    }

    /// The right ones, from the fastest on.
    pub fn ranking(&self) -> impl Iterator<Item = &Entry> {
        self.ranking.iter().map(|&(_, at)| &self.entries[at])
    }

    pub fn leader(&self) -> Option<&Entry> {
        self.ranking().next()
    }

    pub fn best_ns(&self) -> Option<u64> {
        self.leader()?.ns
    }

    pub fn fates(&self) -> BTreeMap<Fate, FateCount> {
        let count = |(&fate, positions): (&Fate, &BTreeSet<usize>)| {
            let first = &self.entries[*positions.first()?];
            let example = first.reason.clone().map(|reason| (first.name.clone(), reason));
            Some((fate, FateCount { count: positions.len(), example }))
        };
        self.by_fate.iter().filter_map(count).collect()
    }
}

fn observation(entry: &Entry) -> Observation {
    match (entry.fate, entry.ns.map(|ns| ns.max(1) as f64)) {
        (Fate::Right, Some(ns)) => Observation::Time(ns),
        (Fate::CutShort, Some(ns)) => Observation::AtLeast(ns),
        _ => Observation::Failed,
    }
}
