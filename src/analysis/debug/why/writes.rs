//! The writes that a watch has seen, each with what its work-item had read.

use foldhash::HashMap;

use super::past::{self, Past, is_write_to};
use super::{Subject, atomics};
use crate::analysis::debug::describe::{self, Describer};
use crate::analysis::debug::inquiry::{self, Inquiry};
use crate::analysis::debug::races::{self, Timed};
use crate::analysis::replay::{AccessKind, Action, Detail, Event, Kept, Orders, Recording, Replay, WorkItem};
use crate::diagnostic::Result;
use crate::results::debug::{Doubt, Start, Value, Why};

/// The last ones are listed.
const MOST_WRITES: usize = 1024;
const MOST_READS_OF_WRITE: usize = 16384;
const MOST_READS: usize = 32768;
/// Of those after a read, so many are held against it.
const LATE_WRITES: usize = 8;

pub struct Watched<'a> {
    /// Those before the read, if the question is about one, and those after it.
    writes: Vec<Event<'a>>,
    late: Vec<Event<'a>>,
    read: Option<Timed<'a>>,
    /// Whether the reader has run, and has not made the read.
    has_lost_read: bool,
    /// How many of the last `writes` are in the order that they really ran in.
    in_order: usize,
    unlogged_before: u64,
    unlogged_after: u64,
}

/// Runs `orders` that watch the subject. Of very many writes, the last few thousand nearly always tell enough.
pub fn watch(inquiry: &mut Inquiry, subject: Subject, orders: Orders) -> Result<Recording> {
    // A reader may come before any number of them.
    if orders.recorded.is_empty() {
        let recording = inquiry.run(Orders { kept: Kept::Last, ..orders.clone() })?;
        let has_the_last = || Watched::of(inquiry.replay, &recording, subject).in_order >= MOST_WRITES;
        if !recording.lacks_last_watched && (!recording.lacks_first_watched || has_the_last()) {
            return Ok(recording);
        }
    }
    inquiry.run(Orders { kept: Kept::All, ..orders })
}

impl<'a> Watched<'a> {
    pub fn of(replay: &Replay, recording: &'a Recording, subject: Subject) -> Self {
        let (mut writes, mut changes) = (Vec::new(), Vec::new());
        let (mut read, mut split, mut barriers, mut repeats) = (None, None, 0, 0);
        let mut fetched = HashMap::<WorkItem, Event>::default();
        for event in recording.events() {
            let is_atomic =
                describe::access(replay, &event).is_some_and(|own| own.kind == AccessKind::Atomic);
            if is_atomic && event.action == Action::Read {
                fetched.insert(event.by, event);
            } else if is_write_to(&event, subject.place) {
                let found = fetched.remove(&event.by).filter(|read| read.site == event.site);
                // It has run before the log begins.
                if is_atomic && found.is_none() && recording.lacks_first_watched {
                    continue;
                }
                let found = found.map(|read| read.value);
                changes.push(atomics::Change { launch: event.by.launch, found, left: event.value });
                writes.push(event);
            }
            if read.is_some() || Some(event.by) != subject.reader() {
                continue;
            }
            split = Some(writes.len());
            barriers += usize::from(describe::is_barrier(replay, event.site));
            if event.action == Action::Read && event.place == Some(subject.place) {
                read = subject.lead.filter(|lead| lead.repeat == repeats).map(|_| (event, Some(barriers)));
                repeats += 1;
            }
        }
        let unlogged = recording.watched_writes.saturating_sub(writes.len() as u64);
        let late = writes.split_off(split.unwrap_or(writes.len()));
        let order = atomics::real_order(&changes[..writes.len()]);
        Self {
            in_order: atomics::unbroken_end(&changes, &order),
            writes: order.into_iter().map(|position| writes[position]).collect(),
            unlogged_before: if recording.lacks_first_watched { unlogged } else { 0 },
            unlogged_after: if recording.lacks_first_watched || !late.is_empty() { 0 } else { unlogged },
            late,
            read,
            has_lost_read: split.is_some() && read.is_none() && !recording.is_cut_short,
        }
    }

    pub fn value_read(&self, describer: &mut Describer) -> Value {
        let read =
            self.read.and_then(|(event, _)| Some((event, describe::access(describer.replay, &event)?)));
        read.map_or(Value::Unknown, |(event, access)| describer.accessed(&event, access, None).1)
    }
}

/// Puts the writes into the answer. Gives a race among them, with the read, or behind the last one.
pub fn add(
    why: &mut Why,
    inquiry: &mut Inquiry,
    describer: &mut Describer,
    watched: &Watched,
    subject: Subject,
) -> Result<Option<Doubt>> {
    let (earlier, listed) = watched.writes.split_at(watched.writes.len().saturating_sub(MOST_WRITES));
    let late = &watched.late[..watched.late.len().min(LATE_WRITES)];
    why.earlier_writes = watched.unlogged_before + earlier.len() as u64;
    why.later_writes = watched.unlogged_after;
    let lost = watched.has_lost_read.then_some(Doubt::Race);
    if listed.is_empty() && late.is_empty() {
        return Ok(lost);
    }
    let (replay, place) = (inquiry.replay, subject.place);
    let recording = inquiry.record_each(listed.iter().chain(late).map(|write| write.by), Detail::Accesses)?;
    let pasts = inquiry::by_item(&recording)
        .into_iter()
        .map(|(item, events)| (item, Past::new(replay, events, place)));
    let pasts: HashMap<WorkItem, Past> = pasts.collect();
    let find = |write: &Event| {
        let past = pasts.get(&write.by)?;
        let moved = || (!recording.is_cut_short).then(|| past.find_moved(write))?;
        Some((past, past.find(write).or_else(moved)?))
    };
    let mut describe = |write: &Event, room: usize| {
        let mut described = past::described(describer, write, place)?;
        if let Some((past, position)) = find(write) {
            past.add_reads(&mut described, describer, position, room.min(MOST_READS_OF_WRITE));
        }
        Some(described)
    };
    let mut room = MOST_READS;
    for write in listed.iter().rev() {
        let described = describe(write, room);
        room -= described.as_ref().map_or(0, |write| write.reads.len());
        why.writes.extend(described);
    }
    why.writes.reverse();
    if listed.is_empty() && why.start == Start::Unwritten {
        why.too_late = late.first().and_then(|write| describe(write, 0));
    }
    // The last write is the answer, so it gets the whole log if its share was too small.
    if let (Some(last), Some(write)) = (why.writes.last_mut().filter(|last| last.lacks_reads), listed.last())
        && recording.is_cut_short
        && pasts.len() > 1
    {
        let recording = inquiry.record_each([write.by], Detail::Accesses)?;
        let past = Past::new(replay, recording.events().collect(), place);
        if let Some(position) = past.find(write) {
            past.add_reads(last, describer, position, MOST_READS_OF_WRITE);
        }
    }

    let timed = |write: &Event| find(write).map(|(past, position)| past.barriers_before(position));
    let near: Vec<Timed> =
        listed.iter().rev().take(LATE_WRITES).map(|write| (*write, timed(write))).collect();
    let late: Vec<Timed> = late.iter().map(|write| (*write, timed(write))).collect();
    let with_read =
        watched.read.iter().flat_map(|read| near.iter().chain(&late).map(move |write| (write, read)));
    let with_last = near.iter().skip(1).zip(std::iter::repeat_n(near.first(), near.len()).flatten());
    let overlap = |(a, b): &(&Timed, &Timed)| a.0.place.zip(b.0.place).is_some_and(|(a, b)| a.overlaps(b));
    let mut race =
        with_read.chain(with_last).filter(overlap).find_map(|(a, b)| races::between(describer, a, b));
    if let (None, Some((past, position))) = (&race, listed.last().and_then(find)) {
        race = races::behind(inquiry, describer, &past.events[..position])?;
    }
    Ok(race.or(lost))
}
