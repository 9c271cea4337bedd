//! Launches again with everything changed that a right kernel cannot notice: the marker in its
//! outputs, the bytes around its buffers, and where they lie. If the results differ, more launches
//! find out which change it noticed, or whether it differs from run to run anyway.

use std::sync::Arc;

use super::launch::Launcher;
use super::matching::{self, Strictness};
use crate::data::{Array, LaneSet, Layout, SharedBytes};
use crate::device::protocol::{
    Access, Effect, Inspection, MARKER, Memory, OTHER_CANARY, OTHER_MARKER, Overrun, Values,
};
use crate::diagnostic::Diagnostic;
use crate::plan::{Buffer, Pass, Route};
use crate::run::{VariantError, overruns};
use crate::text::human;

/// Near the top of each float type: 1.3e36 as a `float`.
const HIGH_MARKER: u8 = 0x7b;

/// For each buffer of a pass, its contents after a launch, if they are not those of before.
pub type Changed = Vec<Option<Arc<Array>>>;

#[derive(Default)]
pub struct Findings {
    /// Per buffer, the lanes that were really never written.
    unwritten: Vec<LaneSet>,
    /// Why the launches differ, if they do.
    pub cause: Option<Cause>,
    /// Each launch with other results than the first, once. It has only the buffers that differ.
    pub others: Vec<Changed>,
    /// The values that the steps of each of those have had.
    pub values: Vec<Values>,
}

pub enum Cause {
    /// The results depend on what an output held before.
    ReadFirst(Diagnostic),
    /// They differ though nothing was changed.
    Chance(Diagnostic),
}

impl Findings {
    pub fn settle_unwritten(&self, results: &mut [Option<Array>]) {
        for (result, unwritten) in results.iter_mut().zip(&self.unwritten) {
            result.iter_mut().for_each(|array| array.unwritten.clone_from(unwritten));
        }
    }
}

/// The buffer that differs first: its index, how many lanes, and the first of them.
type Difference = (usize, usize, usize);

struct Repeater<'r, 'a, 'b> {
    launcher: &'r mut Launcher<'a, 'b>,
    first: &'r [Option<&'r Array>],
    findings: Findings,
}

/// `first` has the results of the first launch.
pub fn repeat(launcher: &mut Launcher, first: &[Option<&Array>]) -> Result<Findings, VariantError> {
    let alignments: Vec<usize> = (0..first.len()).map(|at| launcher.alignment(at)).collect();
    let markers = markers(launcher.pass);
    let mut repeater = Repeater { launcher, first, findings: Findings::default() };
    for marker in markers {
        let (effects, difference) = repeater.again(marker, |at, inspection| {
            inspection.canary = OTHER_CANARY;
            inspection.flush_alignment = Some(alignments[at]);
        })?;
        if let Some(difference) = difference {
            let cause = Some(repeater.explain(marker, &effects, difference)?);
            return Ok(Findings { cause, ..repeater.findings });
        }
    }
    Ok(repeater.findings)
}

/// Both usual markers are low as floats and high as unsigned integers, so a `max` or a `min` with what an
/// output held would hide them. An output that is read gets one from the other end too.
fn markers(pass: &Pass) -> Vec<u8> {
    let is_read = |buffer: &&Buffer| buffer.contents.is_none() && buffer.usage.read;
    let layouts = pass.buffers.iter().filter(is_read).map(|buffer| Layout::of(&buffer.ty));
    let mut markers = vec![OTHER_MARKER];
    for scalar in layouts.flat_map(|layout| (0..layout.lanes()).map(move |lane| layout.scalar(lane))) {
        let extreme = match scalar {
            _ if scalar.is_float() => HIGH_MARKER,
            _ if scalar.is_signed() => continue,
            _ => 0,
        };
        if !markers.contains(&extreme) {
            markers.push(extreme);
        }
    }
    markers
}

impl Repeater<'_, '_, '_> {
    fn first_result(&self, at: usize) -> Option<&Array> {
        self.first[at].or(self.launcher.pass.buffers[at].contents.as_deref())
    }

    /// Scratch buffers may differ as they like, and unordered ones in their order.
    fn again(
        &mut self,
        marker: u8,
        change: impl Fn(usize, &mut Inspection),
    ) -> Result<(Vec<Effect>, Option<Difference>), VariantError> {
        let (plan, pass) = (self.launcher.plan, self.launcher.pass);
        let room = self.launcher.room()?;
        let mut inspections = self.launcher.inspections(|at| self.first_result(at)?.bytes.name());
        for (at, inspection) in inspections.iter_mut().enumerate() {
            inspection.other_result = room[at].name();
            if !matches!(pass.route, Route::Fixed) {
                inspection.final_name =
                    pass.buffers.iter().position(|own| own.name == pass.buffers[at].final_name);
            }
            change(at, inspection);
        }
        let effects = self.launcher.launch(marker, true, inspections, &mut String::new())?;
        if self.findings.unwritten.is_empty() {
            self.findings.unwritten = effects.iter().map(|effect| effect.marked.clone()).collect();
        }

        let (mut changed, mut difference) = (vec![None; room.len()], None);
        for (at, (buffer, bytes)) in pass.buffers.iter().zip(room).enumerate() {
            let Some((count, lane)) = effects[at].differing else { continue };
            let other = Arc::new(self.other_result(at, bytes, marker));
            let is_reordered = plan.is_unordered(&buffer.final_name)
                && self.first_result(at).is_some_and(|first| {
                    matching::is_within(plan, &buffer.final_name, first, &other, Strictness::Exact)
                });
            if !buffer.is_scratch && !is_reordered {
                difference.get_or_insert((at, count, lane));
            }
            changed[at] = Some(other);
        }
        self.keep(changed);
        Ok((effects, difference))
    }

    /// A narrow lane is too often written with just the marker's value for that to mean anything.
    fn other_result(&self, at: usize, bytes: SharedBytes, marker: u8) -> Array {
        let buffer = &self.launcher.pass.buffers[at];
        bytes.unshare();
        let mut other = Array::new(buffer.ty.clone(), buffer.shape.clone(), bytes);
        let (None, Some(first)) = (&buffer.contents, self.first[at]) else { return other };
        let is_unwritten = |&lane: &usize| {
            let [before, now] = [first, &other].map(|array| &array.bytes[other.layout.bytes_of(lane)]);
            now.iter().all(|&byte| byte == marker)
                && (self.findings.unwritten[at].contains(lane) || (now.len() >= 4 && now != before))
        };
        let mut unwritten = LaneSet::default();
        unwritten.extend((0..other.lanes()).filter(is_unwritten));
        other.unwritten = unwritten;
        other
    }

    fn keep(&mut self, changed: Changed) {
        let is_same = |known: &Changed| {
            known.iter().zip(&changed).all(|pair| match pair {
                (Some(known), Some(new)) => known.is_identical(new),
                (known, new) => known.is_none() && new.is_none(),
            })
        };
        if changed.iter().any(Option::is_some) && !self.findings.others.iter().any(is_same) {
            self.findings.others.push(changed);
            self.findings.values.push(self.launcher.values.clone());
        }
    }

    fn differs(&mut self, marker: u8, flipped: Option<usize>) -> Result<bool, VariantError> {
        let (_, difference) = self.again(marker, |at, inspection| {
            inspection.canary = if flipped == Some(at) { OTHER_CANARY } else { inspection.canary }
        })?;
        Ok(difference.is_some())
    }

    /// A race can agree with itself by chance, so a change is the cause only if it shows every time.
    fn is_cause(&mut self, marker: u8, flipped: Option<usize>) -> Result<bool, VariantError> {
        Ok(self.differs(marker, flipped)? && !self.differs(MARKER, None)? && self.differs(marker, flipped)?)
    }

    fn explain(
        &mut self,
        marker: u8,
        effects: &[Effect],
        (index, count, lane): Difference,
    ) -> Result<Cause, VariantError> {
        if !self.differs(MARKER, None)? {
            if let Some(warning) = self.blame_marker(marker, effects)? {
                return Ok(Cause::ReadFirst(warning));
            }
            self.blame_canaries()?;
        }
        let buffer = &self.launcher.pass.buffers[index];
        let message = format!(
            "`{}` changes between identical runs: {} differed, first at {}",
            buffer.final_name,
            human::plural(count, "value"),
            crate::data::label_lane(&buffer.final_name, &buffer.ty, &buffer.shape, lane)
        );
        let kernel = self.launcher.plan.program.kernel_location(&self.launcher.pass.first_launch().kernel);
        let hint = format!(
            "this is usually a race or an uninitialized variable, which `clplay check` finds; \
             if only its order is free, state `unordered {}`",
            buffer.final_name
        );
        Ok(Cause::Chance(Diagnostic::warning(message).at(kernel.as_ref()).hint(hint)))
    }

    /// Finds out whether the results depend on what an output held before.
    fn blame_marker(&mut self, marker: u8, effects: &[Effect]) -> Result<Option<Diagnostic>, VariantError> {
        let outputs = (self.launcher.pass.buffers.iter().zip(effects))
            .filter(|(buffer, _)| buffer.contents.is_none() && buffer.memory != Memory::Pipe);
        // The likeliest is one that is read, and that itself differs or has holes.
        let suspect = outputs.min_by_key(|(buffer, effect)| {
            (!buffer.usage.read, effect.differing.is_none() && effect.marked.is_empty())
        });
        let Some((buffer, _)) = suspect else { return Ok(None) };
        if !self.is_cause(marker, None)? {
            return Ok(None);
        }
        let name = &buffer.name;
        if buffer.is_unstated {
            return Err(VariantError::ReadFirst(vec![name.clone()]));
        }
        let message = format!(
            "`{name}` is read before it is written, so the result depends on what it happened to hold"
        );
        let hint =
            format!("write each element of `{name}` before reading it, or add `= zeros` to `arg {name}`");
        Ok(Some(Diagnostic::warning(message).at(buffer.at.as_ref()).hint(hint)))
    }

    /// Fails if the results depend on the bytes around a buffer.
    fn blame_canaries(&mut self) -> Result<(), VariantError> {
        let (pass, program) = (self.launcher.pass, &self.launcher.plan.program);
        for (at, buffer) in pass.buffers.iter().enumerate() {
            if buffer.memory != Memory::Linear || !buffer.usage.read || !self.is_cause(MARKER, Some(at))? {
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
                .hint(format!("check the bounds, or make {} longer", buffer.name));
            return Err(self.launcher.overran(vec![stray], vec![error]));
        }
        Ok(())
    }
}
