//! What one work-item has read and written, in a form that tells at once what came before any of its writes.

use foldhash::HashMap;

use crate::analysis::debug::describe::{self, Describer};
use crate::analysis::replay::{AccessKind, Action, Event, Place, Replay, SiteId, memory};
use crate::results::debug::{Lead, Read, Write};
use crate::source::syntax::AddressSpace;

pub struct Past<'a> {
    pub events: Vec<Event<'a>>,
    /// For each event, how many like it came before: reads of the same bytes, or writes at the same site.
    repeats: Vec<usize>,
    /// The positions of its own reads of memory, of its barriers, and of its writes to the cell in question.
    reads: Vec<usize>,
    barriers: Vec<usize>,
    hits: Vec<usize>,
}

pub fn is_write_to(event: &Event, place: Place) -> bool {
    event.action == Action::Write && !event.is_held_back && event.place.is_some_and(|own| own.overlaps(place))
}

/// An async copy is the group's, so its reads are no work-item's own.
fn is_own_read(replay: &Replay, event: &Event) -> bool {
    let Some(access) = describe::access(replay, event) else { return false };
    let is_shared = |space| !matches!(space, AddressSpace::Private | AddressSpace::Generic);
    let is_in_memory = match event.place {
        Some(place) => is_shared(memory::space(replay.tree(), place.array)),
        None => replay.tree().accesses_by(access.expr).any(|own| is_shared(own.space)),
    };
    event.action == Action::Read
        && !matches!(access.kind, AccessKind::Subscript | AccessKind::Copy)
        && is_in_memory
}

impl<'a> Past<'a> {
    pub fn new(replay: &Replay, events: Vec<Event<'a>>, cell: Place) -> Self {
        let (mut places, mut sites) =
            (HashMap::<Option<Place>, usize>::default(), HashMap::<SiteId, usize>::default());
        let repeat = |event: &Event| match event.action {
            Action::Read => *places.entry(event.place).and_modify(|count| *count += 1).or_insert(0),
            Action::Write => *sites.entry(event.site).and_modify(|count| *count += 1).or_insert(0),
            Action::Pass => 0,
        };
        let positions = |is_meant: &dyn Fn(&Event) -> bool| {
            (0..events.len()).filter(|&at| is_meant(&events[at])).collect()
        };
        Self {
            repeats: events.iter().map(repeat).collect(),
            reads: positions(&|event| is_own_read(replay, event)),
            barriers: positions(&|event| describe::is_barrier(replay, event.site)),
            hits: positions(&|event| is_write_to(event, cell)),
            events,
        }
    }

    /// The position of a write that an earlier replay has seen, when it watched the cell.
    pub fn find(&self, write: &Event) -> Option<usize> {
        self.hits.get(write.earlier_hits).copied().filter(|&at| self.events[at].site == write.site)
    }

    /// That of the same value at the same site. An atomic may have sent it to another cell this time.
    pub fn find_moved(&self, write: &Event) -> Option<usize> {
        self.events
            .iter()
            .position(|own| (own.site, own.action, own.value) == (write.site, write.action, write.value))
    }

    pub fn barriers_before(&self, position: usize) -> usize {
        self.barriers.partition_point(|&own| own < position)
    }

    /// Gives the write at this position its visit, and the last `room` of the reads before it.
    pub fn add_reads(&self, write: &mut Write, describer: &mut Describer, position: usize, room: usize) {
        let mut reads = &self.reads[..self.reads.partition_point(|&own| own < position)];
        let source = [position.saturating_sub(1)];
        let kind = describe::access(describer.replay, &self.events[position]).map(|access| access.kind);
        if kind == Some(AccessKind::Copy) {
            reads = &source;
        } else if let (true, Some((&last, earlier))) = (write.is_atomic, reads.split_last())
            && self.events[last].site == self.events[position].site
        {
            // What an atomic has found there depends on the order, and is told by the write before.
            reads = earlier;
        }
        (write.visit, write.lacks_reads) = (self.repeats[position], false);
        write.earlier_reads = reads.len().saturating_sub(room);
        write.reads =
            reads[write.earlier_reads..].iter().filter_map(|&at| self.read(describer, at)).collect();
    }

    fn read(&self, describer: &mut Describer, position: usize) -> Option<Read> {
        let event = &self.events[position];
        let access = describe::access(describer.replay, event)?;
        let (cell, value) = describer.accessed(event, access, None);
        let lead = event.place.filter(|_| !event.is_held_back).map(|place| Lead {
            launch: event.by.launch,
            group: event.by.group,
            item: event.by.item,
            repeat: self.repeats[position],
            array: place.array,
            bytes: place.bytes(),
            value: value.clone(),
        });
        Some(Read { at: describer.locate(event.site, access), cell, value, lead })
    }
}

/// As much of a write as lies in the `cell`, with no reads yet.
pub fn described(describer: &mut Describer, write: &Event, cell: Place) -> Option<Write> {
    let access = describe::access(describer.replay, write)?;
    let (cell, value) = describer.accessed(write, access, Some(cell));
    Some(Write {
        at: describer.locate(write.site, access),
        launch: describer.launch(write.by.launch),
        by: describer.item(write.by),
        visit: 0,
        cell,
        value,
        is_atomic: access.kind == AccessKind::Atomic,
        reads: Vec::new(),
        earlier_reads: 0,
        lacks_reads: true,
    })
}
