//! Reads what a formula needs from the device, and little more: a host program would not fetch a whole
//! buffer for one element, and the time that this takes is part of a sample.

use std::collections::HashMap;

use super::job::UnrolledJob;
use super::session::Session;
use crate::data::{Array, SharedBytes};
use crate::device::protocol::{Buffer, DriverError, HaltCause, MARKER, Memory, Step, Swaps};
use crate::lang::expr::{Contents, Part, TermError};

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

/// What the host has of each buffer: the index of an element, and an array that starts with it.
#[derive(Default)]
pub struct Fetched(HashMap<usize, (usize, Array)>);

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

    /// That element alone, or without one the whole buffer.
    fn read(&mut self, buffer: &Buffer, element: Option<usize>) -> Result<Array, DriverError> {
        let (shape, offset) =
            element.map_or((buffer.shape.clone(), 0), |only| (vec![1], only * buffer.ty.size()));
        let mut bytes = vec![0; shape.iter().product::<usize>() * buffer.ty.size()];
        match &buffer.contents {
            Some((_, name)) if !buffer.may_change => {
                let size = bytes.len();
                bytes.copy_from_slice(&name.map()?[offset..][..size]);
            }
            _ => {
                self.session.slots.of(buffer).read(&self.session.queue, offset, &mut bytes)?;
                self.has_read_device = true;
            }
        }
        Ok(Array::new(buffer.ty.clone(), shape, SharedBytes::private(&bytes)?))
    }
}

impl Contents for DeviceContents<'_> {
    type Error = Unreadable;

    fn part(&mut self, named: usize, lane: Option<usize>) -> Result<Part<'_>, Unreadable> {
        let actual = self.swaps.actual(named);
        let (buffer, known) = (&self.job.buffers[actual], self.fetched.0.get(&actual));
        let element = lane.map(|lane| lane / buffer.ty.lanes());
        if known.is_none_or(|(first, array)| array.bytes.len() < buffer.size() && Some(*first) != element) {
            // A second element is seldom the last.
            let only = element
                .filter(|_| known.is_none() && buffer.size() > SMALL && buffer.memory == Memory::Linear);
            let array = self.read(buffer, only)?;
            self.fetched.0.insert(actual, (only.unwrap_or(0), array));
        }
        let (first, array) = &self.fetched.0[&actual];
        Ok(Part {
            array,
            first: first * buffer.ty.lanes(),
            marker: (buffer.contents.is_none() || buffer.may_change).then_some(MARKER),
        })
    }
}
