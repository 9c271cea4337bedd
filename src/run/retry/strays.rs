//! Remembers the stray writes and crashes of a variant, so that other guesses cannot hide them.

use std::collections::BTreeMap;

use super::{blame, correct};
use crate::device::protocol::{Access, Overrun};
use crate::diagnostic::{Blame, Diagnostic, Severity};
use crate::guess::{GuessCorrections, Guessed, Part, RangeCorrection};
use crate::plan::{Pass, Plan};
use crate::results::Status;
use crate::run::{VariantError, overruns};

/// It lasts for the whole run, as a variant runs again with what the others have found.
#[derive(Clone, Debug, Default)]
pub struct Strays {
    /// The first that no longer buffer has mended.
    pub fault: Option<Fault>,
    /// For each buffer that has grown for its writes under the first guesses, the furthest index
    /// that was seen, and the words for the first.
    pub past_end: BTreeMap<String, (usize, Diagnostic)>,
    /// The length that each of those had before it grew.
    pub first_lengths: BTreeMap<String, usize>,
    /// The lengths with which it ran under the first guesses, before it shared any with others.
    pub own_lengths: Option<BTreeMap<String, usize>>,
}

/// A stray write, or a crash, which may have been one.
#[derive(Clone, Debug)]
pub struct Fault {
    status: Status,
    diagnostic: Diagnostic,
    /// The guesses under which it happens.
    pub range: RangeCorrection,
    excuse: Excuse,
}

/// When a guess is a likelier cause than the kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Excuse {
    None,
    /// Guessed values make the index, and this buffer has to grow under smaller ones too.
    IfGrown(String),
    /// Made-up data gives an index, and other data mends it without moving the ids.
    IfOtherData,
    /// Nothing is known of the access, and a guess can explain it.
    Unknown,
}

fn has_guessed_index(plan: &Plan) -> bool {
    blame::use_of_guessed_values(plan).is_some_and(|used| used.indexes)
}

fn has_guessed_index_buffer(plan: &Plan) -> bool {
    let is_made_up = |name: &str| {
        plan.guesses.iter().any(|guess| match &guess.what {
            Guessed::Buffer(buffer) => {
                buffer.name == name && matches!(buffer.contents, Some(Part::Guessed(_)))
            }
            _ => false,
        })
    };
    plan.timed.buffers.iter().any(|buffer| buffer.usage.indexes && is_made_up(&buffer.name))
}

pub fn is_write(stray: &Overrun, pass: &Pass) -> bool {
    let usage = pass.buffers[stray.buffer].usage;
    stray.access == Access::Write || (stray.access == Access::Unknown && usage.written && !usage.read)
}

impl Strays {
    /// For a launch that longer buffers cannot mend.
    pub fn note_writes(&mut self, all: &[Overrun], pass: &Pass, plan: &Plan, range: RangeCorrection) {
        for stray in all.iter().filter(|stray| is_write(stray, pass)) {
            let (stray, buffer) = (correct::unwrapped(*stray, pass), &pass.buffers[stray.buffer]);
            let excuse = if stray.nearest >= 0 && buffer.is_length_guessed && has_guessed_index(plan) {
                Excuse::IfGrown(buffer.name.clone())
            } else if has_guessed_index_buffer(plan) {
                Excuse::IfOtherData
            } else {
                Excuse::None
            };
            let diagnostic = overruns::describe(&stray, pass, &plan.program);
            self.note(Fault { status: Status::OutOfBounds, diagnostic, range, excuse }, plan);
        }
    }

    /// `is_at_edge` says that only the first ids are left out next, as for a stencil that reads before them.
    pub fn note_crash(
        &mut self,
        diagnostics: &[Diagnostic],
        plan: &Plan,
        range: RangeCorrection,
        is_at_edge: bool,
    ) {
        let excuse = if is_at_edge || has_guessed_index(plan) { Excuse::Unknown } else { Excuse::None };
        if let Some(diagnostic) = diagnostics.first().cloned() {
            self.note(Fault { status: Status::Crash, diagnostic, range, excuse }, plan);
        }
    }

    fn note(&mut self, mut fault: Fault, plan: &Plan) {
        if let Some(guessed) = blame::list_guesses(plan) {
            let own = fault.diagnostic.hint.take().filter(|_| fault.diagnostic.blame == Blame::Kernel);
            let state = format!(
                "is not meant for what was guessed ({guessed}), state that with `//@ global`, `//@ offset` and `//@ arg`"
            );
            fault.diagnostic.hint = Some(match own {
                Some(own) => format!("{own}. If the kernel {state}"),
                None => format!("if the kernel {state}"),
            });
        }
        let replaces = |known: &Fault| !known.is_certain() && fault.is_certain();
        if self.fault.as_ref().is_none_or(replaces) {
            self.fault = Some(fault);
        }
    }

    /// For a launch under the first guesses, after which buffers have grown.
    pub fn note_growth(&mut self, strays: &[Overrun], pass: &Pass, plan: &Plan) {
        for stray in strays.iter().filter(|stray| stray.nearest >= 0 && is_write(stray, pass)) {
            let buffer = &pass.buffers[stray.buffer];
            let describe = || (0, overruns::describe(stray, pass, &plan.program));
            self.first_lengths.entry(buffer.final_name.clone()).or_insert(buffer.len());
            let (furthest, _) = self.past_end.entry(buffer.final_name.clone()).or_insert_with(describe);
            *furthest = (stray.nearest as usize / buffer.ty.size()).max(*furthest);
        }
    }

    /// For a launch under the first guesses that has kept within its buffers.
    pub fn note_lengths(&mut self, plan: &Plan) {
        let lengths = plan.timed.buffers.iter().map(|buffer| (buffer.final_name.clone(), buffer.len()));
        self.own_lengths.get_or_insert_with(|| lengths.collect());
    }
}

impl Fault {
    /// Whether no later launch can excuse it.
    pub fn is_certain(&self) -> bool {
        self.excuse == Excuse::None
    }

    /// `corrections` and `range` are those with which the variant has run in the end.
    pub fn is_excused_by(&self, corrections: &GuessCorrections, range: RangeCorrection) -> bool {
        match &self.excuse {
            Excuse::None => false,
            Excuse::IfGrown(buffer) => corrections.lengths.contains_key(buffer),
            Excuse::IfOtherData => range.preset != self.range.preset && range.margin == 0,
            Excuse::Unknown => true,
        }
    }

    pub fn is_crash(&self) -> bool {
        self.status == Status::Crash
    }

    pub fn error(&self) -> VariantError {
        VariantError::failed(self.status, self.diagnostic.clone().with_blame(Blame::Kernel))
    }

    pub fn warning(&self) -> Diagnostic {
        self.diagnostic
            .clone()
            .with_blame(Blame::Kernel)
            .with_severity(Severity::Warning)
            .aside("it ran only with other guesses")
    }
}
