//! A pass as the exported program writes it.

use std::collections::BTreeSet;

use super::items::{Action, Call, Deferred, Item, LoopHead};
use super::spelling::variable;
use super::{Language, deferred, loops};
use crate::device::protocol::{Loop, Origin, Step, StepFormula, Swaps, Transfer};
use crate::diagnostic::Result;
use crate::plan::Pass;

pub struct Steps<'a> {
    pub pass: &'a Pass,
    pub items: Vec<Item<'a>>,
    /// The variables of the open loops' counters.
    pub counters: BTreeSet<String>,
    /// Whose variable stands for each name at the end.
    pub swaps: Swaps,
    language: Language,
    open_loops: usize,
}

impl<'a> Steps<'a> {
    pub fn of(pass: &'a Pass, language: Language) -> Result<Self> {
        let swaps = Swaps::none(pass.buffers.len());
        let mut steps =
            Self { pass, items: Vec::new(), counters: BTreeSet::new(), swaps, language, open_loops: 0 };
        steps.items = steps.translate(&pass.steps)?;
        Ok(steps)
    }

    /// The variable for one side of a buffer.
    pub fn variable(&self, role: &str, buffer: usize) -> String {
        variable(role, &self.pass.buffers[buffer].name)
    }

    fn translate(&mut self, steps: &[Step]) -> Result<Vec<Item<'a>>> {
        let mut items = Vec::new();
        for step in steps {
            match step {
                Step::Launch(_) | Step::Transfer(_) => items.push(self.command(step, Deferred::default())),
                Step::Deferred(step, formulas) => {
                    let texts =
                        formulas.iter().map(|(target, formula)| Ok((target.clone(), self.formula(formula)?)));
                    items.push(self.command(step, Deferred(texts.collect::<Result<_>>()?)));
                }
                Step::Swap(pair) if self.open_loops > 0 => {
                    items.push(Item::Action(Action::Swap(pair.map(|named| self.swaps.actual(named)))));
                }
                Step::Swap(pair) => self.swaps.swap(*pair),
                Step::Repeat(repeat) => {
                    let rounds = repeat.rounds().map(|body| self.translate(body));
                    items.extend(loops::of_rounds(&rounds.collect::<Result<Vec<_>>>()?));
                }
                Step::Loop(open) => items.push(self.open_loop(open)?),
            }
        }
        Ok(items)
    }

    fn command(&self, step: &Step, deferred: Deferred) -> Item<'a> {
        match self.swaps.apply(step) {
            Step::Launch(launch) => {
                let signature = &self.pass.stages[launch.stage].signature;
                Item::Call(Call { launch, signature, deferred, strides: Vec::new() })
            }
            Step::Transfer(Transfer { from: Origin::Buffer(from), to, .. }) => {
                Item::Action(Action::Copy { from, to })
            }
            Step::Transfer(Transfer { from: Origin::Element(element), to, .. }) => {
                Item::Action(Action::Fill { buffer: to, element, deferred })
            }
            _ => unreachable!("only launches and transfers are commands"),
        }
    }

    fn open_loop(&mut self, Loop { count, counter, body, until }: &Loop) -> Result<Item<'a>> {
        let (count, counter) = (self.formula(count)?, counter.as_deref().map(deferred::counter));
        self.counters.extend(counter.clone());
        self.open_loops += 1;
        let body = self.translate(body)?;
        self.open_loops -= 1;
        let test = |test: &StepFormula| {
            let complaint =
                format!("`{}` is still false after the last round", self.pass.places[test.place].spelling());
            self.formula(test).map(|text| (text, complaint))
        };
        Ok(Item::OpenLoop {
            head: LoopHead { count, counter, until: until.as_ref().map(test).transpose()? },
            body,
        })
    }

    fn formula(&self, formula: &StepFormula) -> Result<String> {
        deferred::translate(&formula.term, self.pass, &self.swaps, self.language).ok_or_else(|| {
            let error = self.pass.places[formula.place].error("the exported program cannot work this out");
            error.hint("its integers may pass 64 bits here, or it lacks a function; convert a part with float(…) or int(…)")
        })
    }
}
