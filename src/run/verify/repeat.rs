//! Launches again with everything changed that a right kernel cannot notice: the marker in its
//! outputs, the bytes around its buffers, and where they lie. If the results differ, more launches
//! find out which change it noticed, or whether it differs from run to run anyway.

use super::launch::Launcher;
use crate::data::{Array, LaneSet};
use crate::device::protocol::{
    Access, Effect, Inspection, MARKER, Memory, OTHER_CANARY, OTHER_MARKER, Overrun,
};
use crate::diagnostic::Diagnostic;
use crate::run::{VariantError, overruns};
use crate::text::human;

pub struct Findings {
    /// Per buffer, the lanes that were really never written.
    unwritten: Vec<LaneSet>,
    pub warnings: Vec<Diagnostic>,
}

impl Findings {
    pub fn apply(self, results: &mut [Option<Array>]) -> Vec<Diagnostic> {
        for (result, unwritten) in results.iter_mut().zip(self.unwritten) {
            result.iter_mut().for_each(|array| array.unwritten.clone_from(&unwritten));
        }
        self.warnings
    }
}

type First<'a> = [Option<&'a Array>];

impl Launcher<'_, '_> {
    fn again(
        &mut self,
        first: &First,
        marker: u8,
        change: impl Fn(usize, &mut Inspection),
    ) -> Result<Vec<Effect>, VariantError> {
        let mut inspections =
            self.inspections(|at| first[at].or(self.pass.buffers[at].contents.as_deref())?.bytes.name());
        inspections.iter_mut().enumerate().for_each(|(at, inspection)| change(at, inspection));
        self.launch(marker, true, inspections, &mut String::new())
    }

    /// The first buffer that is no scratch and differs: its index, how many lanes, and the first.
    fn difference(&self, effects: &[Effect]) -> Option<(usize, usize, usize)> {
        effects
            .iter()
            .enumerate()
            .filter(|(at, _)| !self.pass.buffers[*at].is_scratch)
            .find_map(|(at, effect)| effect.differing.map(|(count, lane)| (at, count, lane)))
    }

    fn differs(&mut self, first: &First, marker: u8, flipped: Option<usize>) -> Result<bool, VariantError> {
        let effects = self.again(first, marker, |at, inspection| {
            inspection.canary = if flipped == Some(at) { OTHER_CANARY } else { inspection.canary }
        })?;
        Ok(self.difference(&effects).is_some())
    }

    /// A race can agree with itself by chance, so a change is the cause only if it shows every time.
    fn is_cause(&mut self, first: &First, marker: u8, flipped: Option<usize>) -> Result<bool, VariantError> {
        Ok(self.differs(first, marker, flipped)?
            && !self.differs(first, MARKER, None)?
            && self.differs(first, marker, flipped)?)
    }

    pub fn repeat(&mut self, first: &First) -> Result<Findings, VariantError> {
        let alignments: Vec<usize> = (0..self.pass.buffers.len()).map(|at| self.alignment(at)).collect();
        let effects = self.again(first, OTHER_MARKER, |at, inspection| {
            inspection.canary = OTHER_CANARY;
            inspection.flush_alignment = Some(alignments[at]);
        })?;
        let warnings = match self.difference(&effects) {
            Some(difference) => vec![self.explain(first, &effects, difference)?],
            None => Vec::new(),
        };
        Ok(Findings { unwritten: effects.into_iter().map(|effect| effect.marked).collect(), warnings })
    }

    fn explain(
        &mut self,
        first: &First,
        effects: &[Effect],
        (index, count, lane): (usize, usize, usize),
    ) -> Result<Diagnostic, VariantError> {
        if !self.differs(first, MARKER, None)? {
            if let Some(warning) = self.blame_marker(first, effects)? {
                return Ok(warning);
            }
            self.blame_canaries(first)?;
        }
        let buffer = &self.pass.buffers[index];
        let message = format!(
            "`{}` changes between identical runs: {} differed, first at {}",
            buffer.final_name,
            human::plural(count, "value"),
            crate::data::label_lane(&buffer.final_name, &buffer.ty, &buffer.shape, lane)
        );
        let kernel = self.plan.program.kernel_location(&self.pass.first_launch().kernel);
        Ok(Diagnostic::warning(message).at(kernel.as_ref()).hint(
            "this is usually a race or an uninitialized variable, which `clplay check` finds; \
             atomics can also change an order harmlessly",
        ))
    }

    /// Finds out whether the results depend on what an output held before.
    fn blame_marker(
        &mut self,
        first: &First,
        effects: &[Effect],
    ) -> Result<Option<Diagnostic>, VariantError> {
        let outputs = (self.pass.buffers.iter().zip(effects))
            .filter(|(buffer, _)| buffer.contents.is_none() && buffer.memory != Memory::Pipe);
        // The likeliest is one that is read, and that itself differs or has holes.
        let suspect = outputs.min_by_key(|(buffer, effect)| {
            (!buffer.usage.read, effect.differing.is_none() && effect.marked.is_empty())
        });
        let Some((buffer, _)) = suspect else { return Ok(None) };
        if !self.is_cause(first, OTHER_MARKER, None)? {
            return Ok(None);
        }
        let name = &buffer.name;
        if buffer.is_unstated {
            return Err(VariantError::ReadFirst(vec![name.clone()]));
        }
        let message = format!(
            "`{name}` is read before it is written, so the result depends on what it happened to hold"
        );
        let hint = format!("add `= zeros` to `arg {name}`, or write each element before reading it");
        Ok(Some(Diagnostic::warning(message).at(buffer.at.as_ref()).hint(hint)))
    }

    /// Fails if the results depend on the bytes around a buffer.
    fn blame_canaries(&mut self, first: &First) -> Result<(), VariantError> {
        let (pass, program) = (self.pass, &self.plan.program);
        for (at, buffer) in pass.buffers.iter().enumerate() {
            if buffer.memory != Memory::Linear
                || !buffer.usage.read
                || !self.is_cause(first, MARKER, Some(at))?
            {
                continue;
            }
            // How far it went is unknown; a guessed length grows fourfold.
            let size = buffer.size() as i64;
            let stray = Overrun { buffer: at, access: Access::Read, nearest: size, highest: 4 * size - 1 };
            let kernel = &overruns::suspects(&stray, pass, program)[0].kernel;
            let message = format!(
                "`{kernel}` read outside {}, which has {}: the result depends on the bytes around it",
                buffer.name,
                human::plural(buffer.len(), "element")
            );
            let error = Diagnostic::kernel(message)
                .at(program.kernel_location(kernel).as_ref())
                .hint("`clplay check` names the index and the line");
            return Err(self.overran(vec![stray], vec![error]));
        }
        Ok(())
    }
}
