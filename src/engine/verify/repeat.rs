//! Launches again with everything changed that a right kernel cannot notice: the marker in its
//! outputs, the bytes around its buffers, and where they lie. If the results differ, more launches
//! find out which change it noticed, or whether it differs from run to run anyway.

use super::Setback;
use super::launch::Trial;
use crate::data::{Array, LaneSet};
use crate::diagnostic::Diagnostic;
use crate::engine::Status;
use crate::engine::faults::Failure;
use crate::human;
use crate::protocol::{Access, Effect, Inspection, MARKER, Memory, OTHER_CANARY, OTHER_MARKER, Overrun};

/// What a kernel that casts a pointer may count on.
const BUFFER_ALIGNMENT: usize = 128;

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

impl Trial<'_, '_> {
    fn again(
        &mut self,
        first: &First,
        marker: u8,
        change: impl Fn(usize, &mut Inspection),
    ) -> Result<Vec<Effect>, Setback> {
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

    fn differs(&mut self, first: &First, marker: u8, flipped: Option<usize>) -> Result<bool, Setback> {
        let effects = self.again(first, marker, |at, inspection| {
            inspection.canary = if flipped == Some(at) { OTHER_CANARY } else { inspection.canary }
        })?;
        Ok(self.difference(&effects).is_some())
    }

    pub fn repeat(&mut self, first: &First) -> Result<Findings, Setback> {
        let pass = self.pass;
        let effects = self.again(first, OTHER_MARKER, |at, inspection| {
            inspection.canary = OTHER_CANARY;
            inspection.flush_alignment =
                Some(if pass.buffers[at].usage.recast { BUFFER_ALIGNMENT } else { 1 });
        })?;
        let warning = self
            .difference(&effects)
            .map(|difference| self.explain(first, &effects, difference))
            .transpose()?;
        Ok(Findings {
            unwritten: effects.into_iter().map(|effect| effect.marked).collect(),
            warnings: warning.into_iter().collect(),
        })
    }

    fn explain(
        &mut self,
        first: &First,
        effects: &[Effect],
        (index, count, lane): (usize, usize, usize),
    ) -> Result<Diagnostic, Setback> {
        let (pass, buffer) = (self.pass, &self.pass.buffers[index]);
        let kernel = self.variant.program.kernel_location(&pass.steps[0].kernel);
        // A race can agree with itself by chance, so a cause counts only if it shows every time.
        let shows_only_with = |trial: &mut Self, marker: u8, flipped: Option<usize>| {
            Ok::<_, Setback>(
                trial.differs(first, marker, flipped)?
                    && !trial.differs(first, MARKER, None)?
                    && trial.differs(first, marker, flipped)?,
            )
        };
        if !self.differs(first, MARKER, None)? {
            let mut suspects: Vec<usize> = (0..pass.buffers.len())
                .filter(|&at| pass.buffers[at].contents.is_none() && pass.buffers[at].memory != Memory::Pipe)
                .collect();
            // An output that depends on itself explains the rest; failing that, one that is read.
            suspects.sort_by_key(|&at| {
                (
                    !pass.buffers[at].usage.read,
                    effects[at].differing.is_none() && effects[at].marked.is_empty(),
                )
            });
            if let Some(&suspect) = suspects.first()
                && shows_only_with(self, OTHER_MARKER, None)?
            {
                let suspect = &pass.buffers[suspect];
                if suspect.is_unstated {
                    return Err(Setback::ReadFirst(vec![suspect.name.clone()]));
                }
                let message = format!(
                    "`{}` is read before it is written, so the result depends on what it happened to hold",
                    suspect.name
                );
                return Ok(Diagnostic::warning(message).at(suspect.at.as_ref()).hint(format!(
                    "add `= zeros` to `arg {}`, or write each element before reading it",
                    suspect.name
                )));
            }
            for at in (0..pass.buffers.len())
                .filter(|&at| pass.buffers[at].memory == Memory::Linear && pass.buffers[at].usage.read)
            {
                if shows_only_with(self, MARKER, Some(at))? {
                    let (read, size) = (&pass.buffers[at], pass.buffers[at].size() as i64);
                    let message = format!(
                        "`{}` read outside {}, which has {}: the result depends on the bytes around it",
                        pass.steps[0].kernel,
                        read.name,
                        human::plural(read.len(), "element")
                    );
                    let error = Diagnostic::kernel(message)
                        .at(kernel.as_ref())
                        .hint("`clplay check` names the index and the line");
                    return Err(Setback::Overran(
                        vec![Overrun {
                            buffer: at,
                            access: Access::Read,
                            nearest: size,
                            highest: 4 * size - 1,
                        }],
                        Failure::new(Status::OutOfBounds, error),
                    ));
                }
            }
        }
        let place = crate::data::label_lane(&buffer.final_name, &buffer.ty, &buffer.shape, lane);
        let message = format!(
            "`{}` changes between identical runs: {} differed, first at {place}",
            buffer.final_name,
            human::plural(count, "value")
        );
        Ok(Diagnostic::warning(message).at(kernel.as_ref()).hint("this is usually a race or an uninitialized variable, which `clplay check` finds; atomics can also change an order harmlessly"))
    }
}
