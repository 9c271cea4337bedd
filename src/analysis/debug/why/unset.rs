//! Tells the reads of memory that nothing had written from those of real data.

use foldhash::HashMap;

use crate::analysis::debug::inquiry::{self, Inquiry};
use crate::analysis::replay::{Action, ArrayId, Kept, Orders, Place, Replay, Watch, WorkItem, memory};
use crate::device::protocol::MARKER;
use crate::diagnostic::Result;
use crate::results::debug::{Lead, Read, Value};
use crate::source::syntax::AddressSpace;

/// Local memory starts with any bytes, and an output with the marker.
pub fn is_possible(replay: &Replay, lead: &Lead) -> bool {
    match (lead.array, &lead.value) {
        (_, Value::Unset) => true,
        (ArrayId::Buffer(buffer), Value::Data { bytes, .. }) => {
            replay.pipeline.buffers[buffer].contents.is_none() && bytes.iter().all(|&byte| byte == MARKER)
        }
        (array, _) => memory::space(replay.tree(), array) == AddressSpace::Local,
    }
}

/// The `reads` are one work-item's. It takes a run, unless none of them can be unset.
pub fn mark(inquiry: &mut Inquiry, reads: &mut [Read]) -> Result<()> {
    let replay = inquiry.replay;
    let (mut spans, mut reader) = (HashMap::<ArrayId, Place>::default(), None);
    for lead in reads.iter().flat_map(|read| &read.lead).filter(|lead| is_possible(replay, lead)) {
        let span = spans.entry(lead.array).or_insert(place_of(lead));
        let (offset, end) = (span.offset.min(lead.bytes.start), span.bytes().end.max(lead.bytes.end));
        (span.offset, span.size) = (offset, (end - offset) as usize);
        reader = Some(WorkItem { launch: lead.launch, group: lead.group, item: lead.item });
    }
    let Some(reader) = reader else { return Ok(()) };
    let watch = |&place: &Place| match place.array {
        ArrayId::Buffer(_) => Watch { place, launch: None, group: None },
        ArrayId::Variable(_) => Watch { place, launch: Some(reader.launch), group: Some(reader.group) },
    };
    let watches: Vec<Watch> = spans.values().map(watch).collect();
    let is_all_local = watches.iter().all(|watch| watch.group.is_some());
    let recording = inquiry.run(Orders {
        last_launch: Some(reader.launch),
        runs_recorded_groups_only: is_all_local && inquiry.can_skip_groups(reader.launch),
        watches,
        kept: Kept::All,
        recorded: vec![inquiry::alone(reader)],
        ..Orders::default()
    })?;

    let mut written: HashMap<ArrayId, Vec<bool>> =
        spans.iter().map(|(&array, span)| (array, vec![false; span.size])).collect();
    // How many of the reads of each place came before its first write.
    let (mut early, mut writes) = (HashMap::<Place, usize>::default(), 0);
    for event in recording.events().filter(|event| !event.is_held_back) {
        let Some(place) = event.place else { continue };
        let Some(span) = spans.get(&place.array).filter(|span| span.overlaps(place)) else { continue };
        let within = |offset: i64| (offset - span.offset).clamp(0, span.size as i64) as usize;
        let bytes =
            &mut written.entry(place.array).or_default()[within(place.offset)..within(place.bytes().end)];
        if event.action == Action::Write {
            bytes.fill(true);
            writes += 1;
        } else if event.action == Action::Read && event.by == reader && !bytes.contains(&true) {
            *early.entry(place).or_default() += 1;
        }
    }
    // A write that the log had no room for may have been to any of them.
    if writes < recording.watched_writes {
        return Ok(());
    }
    for read in reads {
        let Some(lead) = read.lead.as_mut().filter(|lead| is_possible(replay, lead)) else { continue };
        if early.get(&place_of(lead)).is_some_and(|&count| lead.repeat < count) {
            (read.value, lead.value) = (Value::Unset, Value::Unset);
        }
    }
    Ok(())
}

pub fn place_of(lead: &Lead) -> Place {
    Place {
        array: lead.array,
        offset: lead.bytes.start,
        size: lead.bytes.end.abs_diff(lead.bytes.start) as usize,
    }
}
