//! The writes that a watch has seen, each with what its work-item had read.

use foldhash::HashMap;

use super::{Subject, atomics};
use crate::analysis::debug::describe::{self, Describer};
use crate::analysis::debug::inquiry::{self, Inquiry};
use crate::analysis::debug::races::{self, Timed};
use crate::analysis::replay::memory;
use crate::analysis::replay::{
    AccessKind, Action, ArrayId, Detail, Event, Place, Recording, Replay, WorkItem,
};
use crate::diagnostic::Result;
use crate::results::debug::{Doubt, Lead, Read, Start, Storage, Value, Why, Write};
use crate::source::syntax::AddressSpace;

/// The last ones are listed.
const MOST_WRITES: usize = 1024;
const MOST_READS_OF_WRITE: usize = 16384;
const MOST_READS: usize = 32768;
/// Of those after a read, so many are held against it.
const LATE_WRITES: usize = 8;

/// A write, and how often its work-item had written the cell before.
type Counted<'a> = (Event<'a>, usize);

pub struct Watched<'a> {
    /// Those before the read, if the question is about one, and those after it.
    writes: Vec<Counted<'a>>,
    late: Vec<Counted<'a>>,
    read: Option<Timed<'a>>,
    /// Whether the reader has run, and has not made the read.
    has_lost_read: bool,
    unlogged: u64,
}

pub fn is_write_to(event: &Event, place: Place) -> bool {
    event.action == Action::Write && !event.is_held_back && event.place.is_some_and(|own| own.overlaps(place))
}

impl<'a> Watched<'a> {
    pub fn of(replay: &Replay, recording: &'a Recording, subject: Subject) -> Self {
        let (mut writes, mut counts) = (Vec::new(), HashMap::<WorkItem, usize>::default());
        let (mut read, mut split, mut barriers, mut repeats) = (None, None, 0, 0);
        let (mut fetched, mut found) = (HashMap::<WorkItem, Event>::default(), Vec::new());
        for event in recording.events() {
            let is_atomic =
                describe::access(replay, &event).is_some_and(|own| own.kind == AccessKind::Atomic);
            if is_atomic && event.action == Action::Read {
                fetched.insert(event.by, event);
            } else if is_write_to(&event, subject.place) {
                found.push(
                    fetched.remove(&event.by).filter(|read| read.site == event.site).map(|read| read.value),
                );
                let count = counts.entry(event.by).or_default();
                writes.push((event, *count));
                *count += 1;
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
        let changes = writes.iter().zip(found).map(|((write, _), found)| atomics::Change {
            launch: write.by.launch,
            found,
            left: write.value,
        });
        let order = atomics::real_order(&changes.collect::<Vec<_>>());
        let writes = order.into_iter().map(|position| writes[position]).collect();
        let has_lost_read = split.is_some() && read.is_none() && !recording.is_cut_short;
        Self { unlogged: if late.is_empty() { unlogged } else { 0 }, writes, late, read, has_lost_read }
    }

    pub fn value_read(&self, describer: &mut Describer) -> Value {
        let read =
            self.read.and_then(|(event, _)| Some((event, describe::access(describer.replay, &event)?)));
        read.map_or(Value::Unknown, |(event, access)| describer.accessed(&event, access, None).1)
    }
}

/// Puts the writes into the answer, and any race among them or with the read.
pub fn add(
    why: &mut Why,
    inquiry: &mut Inquiry,
    describer: &mut Describer,
    watched: &Watched,
    subject: Subject,
) -> Result<()> {
    let (earlier, listed) = watched.writes.split_at(watched.writes.len().saturating_sub(MOST_WRITES));
    let late = &watched.late[..watched.late.len().min(LATE_WRITES)];
    (why.earlier_writes, why.later_writes) = (earlier.len() as u64, watched.unlogged);
    why.doubts.extend(watched.has_lost_read.then_some(Doubt::Race(None)));
    if listed.is_empty() && late.is_empty() {
        return Ok(());
    }
    let recording =
        inquiry.record_each(listed.iter().chain(late).map(|(event, _)| event.by), Detail::Accesses)?;
    let events = inquiry::by_item(&recording);
    let past = |write: &Counted| before(events.get(&write.0.by)?, write, subject.place);
    let mut room = MOST_READS;
    for write in listed.iter().rev() {
        let described =
            described(describer, &write.0, past(write), subject.place, room.min(MOST_READS_OF_WRITE));
        room -= described.as_ref().map_or(0, |write| write.reads.len());
        why.writes.extend(described);
    }
    why.writes.reverse();
    // The last write is the answer, so it gets the whole log if its share was too small.
    if let (Some(last), Some(write)) = (why.writes.last_mut().filter(|last| last.lacks_reads), listed.last())
        && recording.is_cut_short
        && events.len() > 1
    {
        let recording = inquiry.record_each([write.0.by], Detail::Accesses)?;
        let events: Vec<Event> = recording.events().collect();
        let past = before(&events, write, subject.place);
        *last =
            described(describer, &write.0, past, subject.place, MOST_READS_OF_WRITE).unwrap_or(last.clone());
    }
    if listed.is_empty() && why.start == Start::Unwritten {
        why.too_late =
            late.first().and_then(|write| described(describer, &write.0, past(write), subject.place, 0));
    }

    let replay = describer.replay;
    let timed = |write: &Counted| {
        past(write).map(|past| past.iter().filter(|own| describe::is_barrier(replay, own.site)).count())
    };
    let near: Vec<Timed> =
        listed.iter().rev().take(LATE_WRITES).map(|write| (write.0, timed(write))).collect();
    let late: Vec<Timed> = late.iter().map(|write| (write.0, timed(write))).collect();
    let with_read =
        watched.read.iter().flat_map(|read| near.iter().chain(&late).map(move |write| (write, read)));
    let with_last = near.iter().skip(1).zip(std::iter::repeat_n(near.first(), near.len()).flatten());
    let overlap = |(a, b): &(&Timed, &Timed)| a.0.place.zip(b.0.place).is_some_and(|(a, b)| a.overlaps(b));
    let mut race =
        with_read.chain(with_last).filter(overlap).find_map(|(a, b)| races::between(describer, a, b));
    if let (None, Some(last)) = (&race, listed.last()) {
        race = races::behind(inquiry, describer, past(last).unwrap_or_default())?;
    }
    why.doubts.extend(race);
    Ok(())
}

/// The events of a work-item before it made the same write again.
fn before<'e, 'r>(
    events: &'e [Event<'r>],
    (write, count): &Counted,
    place: Place,
) -> Option<&'e [Event<'r>]> {
    let all = || events.iter().enumerate();
    let same = all()
        .filter(|(_, own)| is_write_to(own, place))
        .nth(*count)
        .filter(|(_, own)| own.site == write.site);
    // An atomic may have sent the value to another cell this time.
    let moved = || {
        all().find(|(_, own)| (own.site, own.action, own.value) == (write.site, write.action, write.value))
    };
    same.or_else(moved).map(|(position, _)| &events[..position])
}

/// With the last `room` of the reads in its `past`.
pub fn described(
    describer: &mut Describer,
    write: &Event,
    past: Option<&[Event]>,
    place: Place,
    room: usize,
) -> Option<Write> {
    let access = describe::access(describer.replay, write)?;
    let (cell, value) = describer.accessed(write, access, Some(place));
    let (is_atomic, mut events) = (access.kind == AccessKind::Atomic, past.unwrap_or_default());
    // What an atomic has found there depends on the order, and is told by the write before.
    if is_atomic
        && let Some((_, earlier)) =
            events.split_last().filter(|(last, _)| last.site == write.site && last.action == Action::Read)
    {
        events = earlier;
    }
    let (reads, earlier_reads) = reads(describer, events, room);
    Some(Write {
        at: describer.locate(write.site, access),
        launch: describer.launch(write.by.launch),
        by: describer.item(write.by),
        visit: events.iter().filter(|own| own.site == write.site && own.action == Action::Write).count(),
        cell,
        value,
        is_atomic,
        reads,
        earlier_reads,
        lacks_reads: past.is_none(),
    })
}

fn is_memory_read(replay: &Replay, event: &Event) -> bool {
    let Some(access) = describe::access(replay, event) else { return false };
    let is_shared = |space| !matches!(space, AddressSpace::Private | AddressSpace::Generic);
    let is_in_memory = match event.place {
        Some(place) => is_shared(memory::space(replay.tree(), place.array)),
        None => replay.tree().accesses_by(access.expr).any(|own| is_shared(own.space)),
    };
    event.action == Action::Read && access.kind != AccessKind::Subscript && is_in_memory
}

/// Also gives how many are left out.
fn reads(describer: &mut Describer, events: &[Event], room: usize) -> (Vec<Read>, usize) {
    let replay = describer.replay;
    let all: Vec<&Event> = events.iter().filter(|event| is_memory_read(replay, event)).collect();
    let (earlier, mut reads) = (all.len().saturating_sub(room), Vec::new());
    let mut repeats: HashMap<Option<Place>, usize> = HashMap::default();
    for (position, event) in all.into_iter().enumerate().filter(|_| room > 0) {
        let repeat = repeats.entry(event.place).and_modify(|repeat| *repeat += 1).or_insert(0);
        let Some(access) = describe::access(replay, event).filter(|_| position >= earlier) else { continue };
        let (cell, value) = describer.accessed(event, access, None);
        let lead = event.place.filter(|_| !event.is_held_back).map(|place| Lead {
            launch: event.by.launch,
            group: event.by.group,
            item: event.by.item,
            repeat: *repeat,
            storage: match place.array {
                ArrayId::Buffer(buffer) => Storage::Buffer(buffer),
                ArrayId::Variable(variable) => Storage::Variable(variable),
            },
            bytes: place.bytes(),
            value: value.clone(),
        });
        reads.push(Read { at: describer.locate(event.site, access), cell, value, lead });
    }
    (reads, earlier)
}
