//! Reads what a formula needs from the device, and little more: a host program would not fetch a whole
//! buffer for one element, and the time that this takes is part of a sample.

use std::collections::HashMap;

use super::job::UnrolledJob;
use super::session::Session;
use crate::data::{Array, Layout, Number, SharedBytes, Totals};
use crate::device::protocol::{DriverError, HaltCause, Step, Swaps};
use crate::lang::expr::{Contents, TermError};

/// A buffer of no more bytes is read whole at once.
const SMALL: usize = 4096;

pub enum Unreadable {
    Halt(HaltCause),
    Driver(DriverError),
}

impl From<TermError> for Unreadable {
    fn from(error: TermError) -> Self {
        Self::Halt(error.into())
    }
}

impl From<DriverError> for Unreadable {
    fn from(error: DriverError) -> Self {
        Self::Driver(error)
    }
}

/// Some elements of a buffer.
struct Part {
    layout: Layout,
    first: usize,
    bytes: Vec<u8>,
}

/// What the host has of each buffer.
#[derive(Default)]
pub struct Fetched(HashMap<usize, Part>);

impl Fetched {
    /// Lets go of what this command may change.
    pub fn forget(&mut self, command: &Step, job: &UnrolledJob) {
        self.0.retain(|&buffer, _| !(job.buffers[buffer].may_change && command.may_write(buffer)));
    }
}

pub struct DeviceContents<'a> {
    session: &'a mut Session,
    job: &'a UnrolledJob,
    swaps: &'a Swaps,
    fetched: &'a mut Fetched,
    pub has_read_device: bool,
}

impl<'a> DeviceContents<'a> {
    pub fn new(
        session: &'a mut Session,
        job: &'a UnrolledJob,
        swaps: &'a Swaps,
        fetched: &'a mut Fetched,
    ) -> Self {
        Self { session, job, swaps, fetched, has_read_device: false }
    }

    /// A part with this element, or without one the whole buffer.
    fn fetch(&mut self, actual: usize, element: Option<usize>) -> Result<&Part, DriverError> {
        let (buffer, known) = (&self.job.buffers[actual], self.fetched.0.get(&actual));
        if known.is_none_or(|part| part.bytes.len() < buffer.size() && Some(part.first) != element) {
            let slot = self.session.slots.of(buffer);
            // A second element is seldom the last.
            let only = element.filter(|_| known.is_none() && buffer.size() > SMALL && slot.is_linear());
            let (first, size) = only.map_or((0, buffer.size()), |only| (only, buffer.ty.size()));
            let (mut bytes, offset) = (vec![0; size], first * buffer.ty.size());
            match &buffer.contents {
                Some((_, name)) if !buffer.may_change => {
                    bytes.copy_from_slice(&name.map()?[offset..][..size])
                }
                _ => {
                    slot.read(&self.session.queue, offset, &mut bytes)?;
                    self.has_read_device = true;
                }
            }
            self.fetched.0.insert(actual, Part { layout: Layout::of(&buffer.ty), first, bytes });
        }
        Ok(&self.fetched.0[&actual])
    }
}

impl Contents for DeviceContents<'_> {
    type Error = Unreadable;

    fn lane(&mut self, named: usize, lane: usize) -> Result<Number, Unreadable> {
        let actual = self.swaps.actual(named);
        let buffer = &self.job.buffers[actual];
        let Part { layout, first, bytes } = self.fetch(actual, Some(lane / buffer.ty.lanes()))?;
        let own = lane - first * layout.lanes();
        match buffer.contents.is_none() && HaltCause::is_marker(&bytes[layout.bytes_of(own)]) {
            true => Err(Unreadable::Halt(HaltCause::Unwritten { buffer: named, lane })),
            false => Ok(layout.get(bytes, own)),
        }
    }

    fn totals(&mut self, named: usize) -> Result<(Totals, usize), Unreadable> {
        let actual = self.swaps.actual(named);
        let buffer = &self.job.buffers[actual];
        let bytes = SharedBytes::private(&self.fetch(actual, None)?.bytes).map_err(DriverError::from)?;
        let array = Array::new(buffer.ty.clone(), buffer.shape.clone(), bytes);
        Ok((Totals::of(&array).expect("only a buffer of numbers is reduced"), array.lanes()))
    }
}
