//! What a cell holds: at the start, after the plain run, and after the replay.

use super::Subject;
use super::transfers::Overwrite;
use crate::analysis::debug::describe::Describer;
use crate::analysis::debug::inquiry::Inquiry;
use crate::analysis::replay::Memory;
use crate::analysis::replay::{ArrayId, Place, Recording, Replay};
use crate::data::{Array, Number, Type};
use crate::device::protocol;
use crate::diagnostic::Location;
use crate::results::debug::{Absence, Start, Value, Why};

const MOST_BYTES_READ_BACK: usize = 8 << 20;

/// An answer with no writes yet. Its value is unknown if the plain run has left no result.
pub fn before_any_run(inquiry: &Inquiry, subject: Subject, overwrite: Option<&Overwrite>) -> Why {
    let (replay, place) = (inquiry.replay, subject.place);
    let mut memory = Memory::of(replay, place.array, subject.lead.map_or(0, |lead| lead.launch));
    let mut result = None;
    if let (true, ArrayId::Buffer(buffer)) = (subject.is_at_end(), place.array) {
        memory.name = replay.pipeline.buffers[buffer].final_name.as_str().into();
        result = inquiry.variant.buffer(&memory.name).and_then(|buffer| buffer.after.as_deref());
    }
    let (cell, ty) = memory.part(place.bytes());
    let value = match (subject.lead.map(|lead| &lead.value).or(subject.copied), result) {
        (Some(found), _) => found.clone(),
        (None, Some(array)) => held(array, place, &ty),
        (None, None) => Value::Unknown,
    };
    let gaps = result
        .map(|array| unwritten_lanes(array, place))
        .filter(|_| value != Value::Unset)
        .unwrap_or_default();
    let label = |&lane: &usize| result.map(|array| array.label(&memory.name, lane));
    Why {
        start: overwrite.map_or_else(|| start(replay, subject, &ty), |own| own.start(&ty)),
        copies: Vec::new(),
        absence: (!gaps.is_empty()).then(|| Absence::Partly(gaps.iter().filter_map(label).collect())),
        cell,
        value,
        writes: Vec::new(),
        earlier_writes: 0,
        later_writes: 0,
        too_late: None,
        replayed: None,
        doubts: Vec::new(),
    }
}

fn lanes(array: &Array, place: Place) -> impl Iterator<Item = usize> {
    let (layout, bytes) = (&array.layout, place.offset as usize..place.bytes().end as usize);
    let elements = bytes.start / layout.stride..bytes.end.div_ceil(layout.stride);
    let all = elements.start * layout.lanes()..elements.end * layout.lanes();
    all.filter(move |&lane| bytes.contains(&layout.bytes_of(lane).start))
}

fn unwritten_lanes(array: &Array, place: Place) -> Vec<usize> {
    lanes(array, place).filter(|&lane| array.unwritten.contains(lane)).collect()
}

/// Its bytes stop at the first lane that was never written.
fn held(array: &Array, place: Place, ty: &Type) -> Value {
    let (unwritten, start) = (unwritten_lanes(array, place), place.offset as usize);
    if !unwritten.is_empty() && unwritten.len() == lanes(array, place).count() {
        return Value::Unset;
    }
    let end = unwritten.first().map_or(start + place.size, |&lane| array.layout.bytes_of(lane).start);
    array
        .bytes
        .get(start..end)
        .map_or(Value::Unknown, |bytes| Value::Data { ty: ty.clone(), bytes: bytes.to_vec() })
}

fn start(replay: &Replay, subject: Subject, ty: &Type) -> Start {
    let program = &replay.plan.program;
    let buffer = match subject.place.array {
        ArrayId::Buffer(buffer) => &replay.pipeline.buffers[buffer],
        ArrayId::Variable(_) if subject.is_local => return Start::Unwritten,
        ArrayId::Variable(id) => {
            let at = Some(program.unit.locate(replay.tree().variable(id).name));
            return Start::Initializer { text: None, at, value: Value::Unknown };
        }
    };
    let Some(contents) = &buffer.contents else { return Start::Unwritten };
    let init = replay.plan.inputs.iter().find(|input| input.name == buffer.name).map(|input| &input.init);
    let is_in_file = |at: &Location| at.line > 0 && at.file == program.code.main.name;
    Start::Initializer {
        text: init.map(|init| init.text().to_owned()),
        at: init.map(|init| init.at.clone()).filter(|at| !buffer.is_unstated && is_in_file(at)),
        value: held(contents, subject.place, ty),
    }
}

pub fn at_start(why: &Why) -> Value {
    match &why.start {
        Start::Unwritten => Value::Unset,
        Start::Initializer { value, .. } | Start::Step { value, .. } => value.clone(),
    }
}

/// Whether the replay's buffers are to be read back. For large ones, that takes longer than the answer.
pub fn needs_outputs(why: &Why, replay: &Replay, place: Place) -> bool {
    let buffers = &replay.pipeline.buffers;
    let is_image = matches!(place.array, ArrayId::Buffer(own) if matches!(buffers[own].memory, protocol::Memory::Image(..)));
    let bytes: usize = buffers.iter().filter(|buffer| buffer.may_change).map(|buffer| buffer.size()).sum();
    is_image || why.value == Value::Unknown || bytes <= MOST_BYTES_READ_BACK
}

/// What the replay has left in a cell, as far as its last write tells.
pub fn by_writes(why: &Why) -> Value {
    match (why.writes.last().map(|write| &write.value), &why.value) {
        (None, _) => at_start(why),
        (Some(last @ Value::Data { ty, .. }), Value::Data { ty: whole, .. })
            if ty == whole && why.later_writes == 0 =>
        {
            last.clone()
        }
        _ => Value::Unknown,
    }
}

/// What the replay has left in a buffer.
pub fn replayed(why: &Why, describer: &mut Describer, recording: &Recording, place: Place) -> Value {
    let ArrayId::Buffer(buffer) = place.array else { return Value::Unknown };
    // Without a write, an output holds only its marker.
    let is_untouched = recording.watched_writes == 0 && matches!(why.value, Value::Unset | Value::Unknown);
    match recording.outputs.get(buffer).and_then(Option::as_deref) {
        Some(array) if !is_untouched => {
            held(array, place, &describer.memory(place.array, 0).part(place.bytes()).1)
        }
        _ => at_start(why),
    }
}

/// Padding does not count, and neither do the lanes that only one has.
pub fn are_same(a: &Value, b: &Value) -> bool {
    let lanes = |value: &Value| value.lanes().into_iter().map(Some);
    match (a, b) {
        (Value::Data { .. }, Value::Data { .. }) => {
            lanes(a).zip(lanes(b)).all(|(a, b)| Number::is_same(a, b))
        }
        _ => a == b,
    }
}

pub fn compare(why: &mut Why, replayed: Value) {
    if why.value == Value::Unknown {
        why.value = replayed;
    } else if replayed != Value::Unknown && !are_same(&why.value, &replayed) {
        why.replayed = Some(replayed);
    }
}
