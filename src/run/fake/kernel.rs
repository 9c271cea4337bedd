//! What a fake kernel does, and how long it takes. Its buffers and scalars are all `int`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use crate::device::ExitCause;
use crate::device::protocol::{Access, Argument, KernelInfo, Launch, Overrun};

#[derive(Clone)]
pub struct Kernel {
    pub(super) body: Arc<dyn Fn(&mut Item) + Send + Sync>,
    /// From the macros and the number of samples taken so far.
    pub(super) time: Arc<Time>,
}

type Time = dyn Fn(&Macros, usize) -> Result<u64, ExitCause> + Send + Sync;
pub type Macros = HashMap<String, i32>;

impl Kernel {
    /// It takes a millisecond.
    pub fn new(body: impl Fn(&mut Item) + Send + Sync + 'static) -> Self {
        Self { body: Arc::new(body), time: Arc::new(|_, _| Ok(1_000_000)) }
    }

    /// Sets `out[id]` to a function of the id.
    pub fn writing(value: fn(i32) -> i32) -> Self {
        Self::new(move |item| item.write("out", item.id, value(item.id)))
    }

    pub fn taking(self, ns: u64) -> Self {
        self.timed(move |_, _| Ok(ns))
    }

    pub fn timed(
        self,
        time: impl Fn(&Macros, usize) -> Result<u64, ExitCause> + Send + Sync + 'static,
    ) -> Self {
        Self { time: Arc::new(time), ..self }
    }
}

/// The buffers of one job, and what has gone wrong with them.
#[derive(Default)]
pub(super) struct Memory {
    pub buffers: Vec<Vec<i32>>,
    pub overruns: Vec<Overrun>,
    pub exit: Option<ExitCause>,
    pub time: Duration,
}

/// One work-item. Its id is flat.
pub struct Item<'a> {
    pub id: i32,
    pub macros: &'a Macros,
    pub(super) info: &'a KernelInfo,
    pub(super) launch: &'a Launch,
    pub(super) memory: &'a mut Memory,
}

impl Item<'_> {
    fn argument(&self, name: &str) -> &Argument {
        &self.launch.arguments[self.info.params.iter().position(|param| param.name == name).unwrap()]
    }

    fn element(&mut self, name: &str, index: i32, access: Access) -> Option<&mut i32> {
        let &Argument::Buffer(buffer) = self.argument(name) else { panic!("{name} is no buffer") };
        let Memory { buffers, overruns, .. } = &mut *self.memory;
        let element = usize::try_from(index).ok().and_then(|index| buffers[buffer].get_mut(index));
        if element.is_none() {
            let offset = 4 * i64::from(index);
            match overruns.iter_mut().find(|stray| stray.buffer == buffer) {
                Some(stray) => stray.highest = stray.highest.max(offset),
                None => overruns.push(Overrun { buffer, access, nearest: offset, highest: offset }),
            }
        }
        element
    }

    pub fn read(&mut self, name: &str, index: i32) -> i32 {
        self.element(name, index, Access::Read).map_or(0, |element| *element)
    }

    pub fn write(&mut self, name: &str, index: i32, value: i32) {
        if let Some(element) = self.element(name, index, Access::Write) {
            *element = value;
        }
    }

    pub fn scalar(&self, name: &str) -> i32 {
        let Argument::Value(bytes) = self.argument(name) else { panic!("{name} is no scalar") };
        bytemuck::pod_read_unaligned(bytes)
    }

    /// Adds to the time of a verified launch, which otherwise has none.
    pub fn take(&mut self, time: Duration) {
        self.memory.time += time;
    }

    /// Ends the worker.
    pub fn die(&mut self, cause: ExitCause) {
        self.memory.exit = Some(cause);
    }
}
