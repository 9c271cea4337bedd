//! The `fill` and `copy` steps, which write a cell with no work-item.

use crate::analysis::replay::{ArrayId, Place, Replay};
use crate::data::Type;
use crate::device::protocol::{self, Origin, Step, Swaps, Transfer};
use crate::diagnostic::Location;
use crate::results::debug::{Cell, Start, Value};

/// A point in a pipeline, by what has begun before it.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub launches: usize,
    /// Each with the number of launches before it.
    pub transfers: &'a [(usize, &'a Transfer)],
}

/// A transfer over some place.
pub struct Overwrite<'a> {
    pub at: Location,
    pub before: Moment<'a>,
    /// Where a copy has taken the bytes from.
    pub source: Option<Place>,
    /// Those that a fill has put there.
    bytes: Option<Vec<u8>>,
}

impl<'a> Moment<'a> {
    pub fn last_over(self, replay: &Replay, place: Place) -> Option<Overwrite<'a>> {
        let covers = |transfer: &Transfer| match transfer.from {
            _ if ArrayId::Buffer(transfer.to) != place.array => false,
            Origin::Buffer(source) => place.bytes().end <= replay.pipeline.buffers[source].size() as i64,
            Origin::Element(_) => true,
        };
        let position = self.transfers.iter().rposition(|(_, transfer)| covers(transfer))?;
        let (launches, transfer) = self.transfers[position];
        let (source, bytes) = match &transfer.from {
            Origin::Buffer(source) => (Some(Place { array: ArrayId::Buffer(*source), ..place }), None),
            Origin::Element(element) => {
                let repeated = element.iter().cycle().skip(place.offset as usize % element.len());
                (None, Some(repeated.take(place.size).copied().collect()))
            }
        };
        let before = Self { launches, transfers: &self.transfers[..position] };
        Some(Overwrite { at: replay.plan.timed.places[transfer.place].clone(), before, source, bytes })
    }
}

impl Overwrite<'_> {
    /// `ty` is that of the place.
    pub fn start(&self, ty: &Type) -> Start {
        let value = self.bytes.clone().map_or(Value::Unknown, |bytes| Value::Data { ty: ty.clone(), bytes });
        Start::Step { at: self.at.clone(), value }
    }
}

/// A cell of the source of the `copy` at this place, by the name that it has there. A `swap` may have changed that.
pub fn named_as_in(replay: &Replay, at: &Location, cell: Cell) -> Cell {
    let (pass, mut name) = (&replay.plan.timed, &*cell.array);
    protocol::for_each_command(
        pass.plain_steps(),
        &mut Swaps::none(pass.buffers.len()),
        &mut |command, _| {
            if let Step::Transfer(Transfer { place, from: Origin::Buffer(source), .. }) = command
                && pass.places[*place] == *at
            {
                name = &pass.buffers[*source].name;
            }
        },
    );
    Cell { array: name.into(), label: format!("{name}{}", &cell.label[cell.array.len()..]), ..cell.clone() }
}
