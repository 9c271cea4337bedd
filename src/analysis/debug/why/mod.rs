//! Where a value has come from. One run watches its cell, and another records the work-items that wrote it.

mod absence;
mod atomics;
mod contents;
mod course;
mod past;
mod pattern;
mod refusal;
mod transfers;
mod unset;
mod writes;

use transfers::{Moment, Overwrite};
use writes::Watched;

use super::describe::Describer;
use super::inquiry::{self, Inquiry};
use super::stores;
use crate::analysis::replay::memory;
use crate::analysis::replay::{ArrayId, Orders, Place, Watch, WorkItem};
use crate::data::Layout;
use crate::diagnostic::{Diagnostic, Result};
use crate::results::debug::{Absence, Copied, Element, Lead, Question, Start, Value, Why};
use crate::source::syntax::AddressSpace;

/// What a question is about.
#[derive(Clone, Copy)]
struct Subject<'a> {
    place: Place,
    /// The read that has found the value there.
    lead: Option<&'a Lead>,
    /// The value, if a `copy` has found it there. Without either, it is the value at the end.
    copied: Option<&'a Value>,
    is_local: bool,
    /// The launches whose writes it may still have: from the last `fill` or `copy` over it, and before `end`.
    first: usize,
    end: usize,
}

impl Subject<'_> {
    fn is_at_end(&self) -> bool {
        self.lead.is_none() && self.copied.is_none()
    }

    fn reader(&self) -> Option<WorkItem> {
        self.lead.map(|lead| WorkItem { launch: lead.launch, group: lead.group, item: lead.item })
    }

    /// The last launch that may have written the array by then.
    fn last_store(&self, inquiry: &Inquiry) -> Option<usize> {
        let first = if self.is_local { self.end - 1 } else { self.first };
        (first..self.end)
            .rfind(|&launch| !stores::stores_to(inquiry.replay, launch, self.place.array).is_empty())
    }

    /// For a run up to the `last` launch that tells of all writes to these places.
    fn orders(&self, inquiry: &Inquiry, last: usize, places: Vec<Place>) -> Orders {
        // Each group of each launch has its own local memory.
        let owner = self.reader().filter(|_| self.is_local);
        let (launch, group) = (owner.map(|owner| owner.launch), owner.map(|owner| owner.group));
        Orders {
            last_launch: Some(last),
            runs_recorded_groups_only: self.is_local && inquiry.can_skip_groups(last),
            watches: places.into_iter().map(|place| Watch { place, launch, group }).collect(),
            watches_from: self.first,
            recorded: self
                .reader()
                .filter(|reader| reader.launch == last)
                .map(inquiry::alone)
                .into_iter()
                .collect(),
            ..Orders::default()
        }
    }
}

pub fn answer(inquiry: &mut Inquiry, question: &Question) -> Result<Why> {
    let (place, lead) = match question {
        Question::Element(element) => (place_of(inquiry, element)?, None),
        Question::Read(lead) => (unset::place_of(lead), Some(lead)),
    };
    let pipeline = &inquiry.replay.pipeline;
    let transfers = pipeline.transfers();
    let launches = lead.map_or(pipeline.launches.len(), |lead| lead.launch + 1);
    let before = transfers.partition_point(|(earlier, _)| lead.is_none() || *earlier < launches);
    let mut moment = Moment { launches, transfers: &transfers[..before] };
    let (mut why, mut copy) = about(inquiry, place, (lead, None), moment)?;
    while let Some(Overwrite { at, source: Some(source), before, .. }) = copy {
        moment = before;
        let earlier;
        (earlier, copy) = about(inquiry, source, (None, Some(&why.value)), moment)?;
        why.copies
            .push(Copied { from: transfers::named_as_in(inquiry.replay, &at, earlier.cell.clone()), at });
        why = Why { cell: why.cell, value: why.value, copies: why.copies, ..earlier };
    }
    Ok(why)
}

/// Also gives the `copy` that the value has come from, if no kernel has written it since.
fn about<'t>(
    inquiry: &mut Inquiry,
    place: Place,
    (lead, copied): (Option<&Lead>, Option<&Value>),
    moment: Moment<'t>,
) -> Result<(Why, Option<Overwrite<'t>>)> {
    let replay = inquiry.replay;
    let overwrite = moment.last_over(replay, place);
    let subject = Subject {
        place,
        lead,
        copied,
        is_local: memory::space(replay.tree(), place.array) == AddressSpace::Local,
        first: overwrite.as_ref().map_or(0, |own| own.before.launches),
        end: moment.launches,
    };
    let (describer, last) = (&mut Describer::new(replay), subject.last_store(inquiry));
    let (mut why, mut race) = (contents::before_any_run(inquiry, subject, overwrite.as_ref()), None);
    // A sound run has already shown that nothing writes an element which it has left unset.
    let is_settled = lead.is_none() && why.value == Value::Unset && inquiry.is_sound();
    if let Some(last) = last.filter(|_| !is_settled) {
        let keeps_outputs = subject.is_at_end() && contents::needs_outputs(&why, replay, place);
        let orders = Orders { keeps_outputs, ..subject.orders(inquiry, last, vec![place]) };
        let recording = writes::watch(inquiry, subject, orders)?;
        let watched = Watched::of(replay, &recording, subject);
        race = writes::add(&mut why, inquiry, describer, &watched, subject)?;
        let replayed = match lead {
            Some(_) => watched.value_read(describer),
            None if keeps_outputs => contents::replayed(&why, describer, &recording, place),
            None => contents::by_writes(&why),
        };
        contents::compare(&mut why, replayed);
    } else if why.value == Value::Unknown {
        why.value = contents::at_start(&why);
    }
    if let Some(write) = why.writes.last_mut() {
        unset::mark(inquiry, &mut write.reads)?;
    } else if why.later_writes == 0 && lead.is_some_and(|lead| unset::is_possible(replay, lead)) {
        (why.value, why.replayed) = (Value::Unset, None);
    }
    why.doubts = last.map(|last| inquiry.doubts(last, race)).unwrap_or_default();
    if why.writes.is_empty() && why.later_writes == 0 && why.too_late.is_none() {
        if let Some(copy) = overwrite.filter(|own| own.source.is_some()) {
            return Ok((why, Some(copy)));
        }
        why.absence = explain_absence(&why, inquiry, describer, subject, last)?;
    }
    Ok((why, None))
}

fn explain_absence(
    why: &Why,
    inquiry: &mut Inquiry,
    describer: &mut Describer,
    subject: Subject,
    last: Option<usize>,
) -> Result<Option<Absence>> {
    let is_unwritten = why.start == Start::Unwritten;
    let has_changed = why.replayed.is_none() && !contents::are_same(&why.value, &contents::at_start(why));
    let is_being_read = subject.lead.is_some_and(|lead| Some(lead.launch) == last);
    match last {
        _ if has_changed && subject.lead.is_none() => Ok(Some(Absence::Unseen)),
        None => Ok(is_unwritten.then_some(Absence::NoStore)),
        // A kernel that updates its input in place is meant to find the initial contents.
        Some(_) if is_being_read && !is_unwritten => Ok(None),
        Some(last) => absence::explain(inquiry, describer, subject, last),
    }
}

fn place_of(inquiry: &Inquiry, element: &Element) -> Result<Place> {
    let (buffers, lanes) = (&inquiry.replay.pipeline.buffers, &element.lanes);
    let position = buffers.iter().position(|buffer| {
        buffer.final_name == element.buffer
            && !lanes.is_empty()
            && lanes.end <= buffer.len() * buffer.ty.lanes()
    });
    let position =
        position.ok_or_else(|| Diagnostic::input(format!("`{}` has no such element", element.buffer)))?;
    let (ty, array) = (&buffers[position].ty, ArrayId::Buffer(position));
    let layout = Layout::of(ty);
    // A whole element has its padding too.
    let bytes = match lanes.len() == ty.lanes() {
        true => lanes.start / ty.lanes() * ty.size()..lanes.end / ty.lanes() * ty.size(),
        false => layout.bytes_of(lanes.start).start..layout.bytes_of(lanes.end - 1).end,
    };
    Ok(Place { array, offset: bytes.start as i64, size: bytes.len() })
}
