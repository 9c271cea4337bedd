//! What the requests of one access cost.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::addresses::{Addresses, Place};
use super::warps::{self, WarpVisit};
use crate::analysis::trace::{AccessSite, Site, SiteId, Trace};
use crate::results::profile::{AccessKind, AccessProfile, Example, Geometry, MemorySpace, Request};

/// The most that one lane moves in one request.
const WIDEST: u64 = 16;
/// The further pieces of a large struct cost what these do.
const MOST_PIECES: u64 = 32;
/// A move by a multiple of so many bytes keeps an address's place in its sector, and its bank.
const PERIOD: u64 = 256;

pub struct Counted {
    /// One for each kind of access, and each array that it reaches.
    pub accesses: Vec<(Option<SiteId>, AccessProfile)>,
    /// For each array outside local memory, the different bytes of each request, added up.
    pub bytes: BTreeMap<SiteId, f64>,
    /// The work-items whose generic pointer led to private memory.
    pub private: u64,
}

/// The requests to one array, added up.
#[derive(Default)]
struct Tally {
    requests: f64,
    lanes: f64,
    transactions: f64,
    ideal_transactions: f64,
    collisions: f64,
    /// For each amount of waste, how many requests have it, and the first of them.
    examples: BTreeMap<u64, (f64, Candidate)>,
}

/// The fields are in the order that decides which comes first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    active_lanes: Reverse<u64>,
    group: usize,
    warp: usize,
    request: Request,
}

pub fn count(
    trace: &Trace,
    addresses: &Addresses,
    id: SiteId,
    site: &AccessSite,
    geometry: Geometry,
) -> Counted {
    let visits = warps::visits(&trace.events[id], &trace.sample, geometry.lanes);
    let place_all = |visit: &WarpVisit| -> Vec<Option<Place>> {
        let lanes = visit.lanes.iter();
        lanes.map(|event| addresses.place(visit.group, site.space, event.as_ref()?.address)).collect()
    };
    let places: Vec<_> = visits.iter().map(place_all).collect();
    let (size, alignment) = trace.events[id].first().map_or((0, 1), |event| (event.size, event.alignment));
    let proven = places.iter().flatten().flatten().fold(size, |bits, place| bits | place.offset);
    let width = if site.may_be_aligned { 1 << (proven | WIDEST).trailing_zeros() } else { alignment.max(1) };
    let (pieces, scale) = (size / width, warps::scale(&visits, trace.visits[id]));

    let (mut tallies, mut bytes, mut private) = (BTreeMap::<_, Tally>::new(), BTreeMap::new(), 0.0);
    for (visit, places) in visits.iter().zip(&places) {
        let weight = visit.weight as f64 * scale;
        private += weight * (visit.active_lanes() - places.iter().flatten().count() as u64) as f64;
        for array in arrays_of_distinct(places) {
            *bytes.entry(array).or_default() += weight * size as f64;
        }
        for space in [MemorySpace::Global, MemorySpace::Constant, MemorySpace::Local] {
            let Some((array, offsets)) = lanes_in(space, places, size) else { continue };
            let weight = weight * pieces as f64 / pieces.min(MOST_PIECES) as f64;
            for kind in kinds(site) {
                let tally = tallies.entry((space, array, kind)).or_default();
                let mut request =
                    Request { width, offsets: offsets.clone(), is_load: kind == AccessKind::Load };
                for _ in 0..pieces.min(MOST_PIECES) {
                    tally.add(&request, cost(&request, space, kind, geometry), weight, visit);
                    request.offsets.iter_mut().flatten().for_each(|offset| *offset += width);
                }
            }
        }
    }
    let profile = |(&(space, array, kind), tally): (_, &Tally)| {
        Some((array, tally.profile(trace, site, (space, array, kind), pieces)?))
    };
    let accesses = tallies.iter().filter_map(profile).collect();
    Counted { accesses, bytes, private: private.round() as u64 }
}

fn kinds(site: &AccessSite) -> impl Iterator<Item = AccessKind> {
    let is_atomic = site.is_atomic && site.reads && site.writes;
    let (loads, stores) = (site.reads && !is_atomic, site.writes && !is_atomic);
    let all = [(AccessKind::Load, loads), (AccessKind::Store, stores), (AccessKind::Atomic, is_atomic)];
    all.into_iter().filter(|(_, applies)| *applies).map(|(kind, _)| kind)
}

/// The array of each different place outside local memory.
fn arrays_of_distinct(places: &[Option<Place>]) -> impl Iterator<Item = SiteId> {
    let shared = places.iter().flatten().filter(|place| place.space != MemorySpace::Local);
    let distinct: BTreeSet<_> = shared.filter_map(|place| Some((place.array?, place.offset))).collect();
    distinct.into_iter().map(|(array, _)| array)
}

/// The offsets of the lanes that go to one address space, with their array if they agree on one.
fn lanes_in(
    space: MemorySpace,
    places: &[Option<Place>],
    size: u64,
) -> Option<(Option<SiteId>, Vec<Option<u64>>)> {
    let own = || places.iter().map(|place| place.filter(|place| place.space == space));
    let first = own().flatten().next()?.array;
    if first.is_some() && own().flatten().all(|place| place.array == first) {
        return Some((first, own().map(|place| Some(place?.offset)).collect()));
    }
    // What is touched of each array is laid end to end.
    let (mut offsets, mut start) = (vec![None; places.len()], 0u64);
    for array in own().flatten().map(|place| place.array).collect::<BTreeSet<_>>() {
        let lanes = || own().enumerate().filter_map(|(lane, place)| Some((lane, place?)));
        let lanes = || lanes().filter(|(_, place)| place.array == array);
        let base = lanes().map(|(_, place)| place.offset / PERIOD * PERIOD).min()?;
        // The remainder keeps the sums of wild addresses from overflowing.
        lanes().for_each(|(lane, place)| offsets[lane] = Some(start + (place.offset - base) % (1 << 40)));
        start = (offsets.iter().flatten().max()? + size).next_multiple_of(PERIOD);
    }
    Some((None, offsets))
}

#[derive(Clone, Copy)]
struct Cost {
    transactions: u64,
    ideal: u64,
    /// `None` unless it is an atomic.
    collisions: Option<u64>,
}

fn cost(request: &Request, space: MemorySpace, kind: AccessKind, geometry: Geometry) -> Cost {
    let (transactions, ideal) = match space {
        MemorySpace::Global => (request.sectors(geometry).len() as u64, request.ideal_sectors(geometry)),
        MemorySpace::Constant => (request.addresses(), 1),
        MemorySpace::Local => (request.passes(geometry), request.ideal_passes(geometry)),
    };
    let collisions = (kind == AccessKind::Atomic).then(|| request.active_lanes() - request.addresses());
    Cost { transactions, ideal: ideal.min(transactions), collisions }
}

impl Tally {
    fn add(&mut self, request: &Request, cost: Cost, weight: f64, visit: &WarpVisit) {
        self.requests += weight;
        self.lanes += weight * request.active_lanes() as f64;
        self.transactions += weight * cost.transactions as f64;
        self.ideal_transactions += weight * cost.ideal as f64;
        self.collisions += weight * cost.collisions.unwrap_or(0) as f64;

        let (active_lanes, waste) =
            (Reverse(request.active_lanes()), cost.collisions.unwrap_or(cost.transactions - cost.ideal));
        let own = Candidate { active_lanes, group: visit.group, warp: visit.warp, request: request.clone() };
        let (total, first) = self.examples.entry(waste).or_insert_with(|| (0.0, own.clone()));
        *total += weight;
        if own < *first {
            *first = own;
        }
    }

    fn profile(
        &self,
        trace: &Trace,
        site: &AccessSite,
        (space, array, kind): (MemorySpace, Option<SiteId>, AccessKind),
        pieces: u64,
    ) -> Option<AccessProfile> {
        let commonest = |(waste, (total, _)): &(&u64, &(f64, Candidate))| (**waste > 0, total.round() as u64);
        let (_, (_, example)) = self.examples.iter().max_by_key(commonest)?;
        let group = trace.sample.groups[example.group];
        let grid = trace.sample.grids[group.launch];
        let array = match array.map(|array| &trace.sites[array]) {
            Some(Site::Array(array)) => Some(array.shape.clone()),
            _ => None,
        };
        Some(AccessProfile {
            at: site.at.clone(),
            space,
            kind,
            array,
            pieces,
            requests: self.requests.round() as u64,
            lanes: self.lanes.round() as u64,
            transactions: self.transactions.round() as u64,
            ideal_transactions: self.ideal_transactions.round() as u64,
            repeated_sectors: 0,
            collisions: self.collisions.round() as u64,
            example: Example {
                request: example.request.clone(),
                group_id: grid.group_id(group.number),
                group_size: grid.size_of(group.number),
                warp: example.warp,
            },
        })
    }
}
