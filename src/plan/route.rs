//! Puts into a plan what only a run can tell: the values of its formulas, and so the steps that it has taken.

use std::sync::Arc;

use super::model::{Pass, Plan, Route};
use super::work;
use crate::data::Number;
use crate::device::protocol::{self, Machine, State, Step, StepFormula, Stop, Swaps, Values};
use crate::diagnostic::Diagnostic;
use crate::lang::expr::{Counters, Value};

/// Does nothing, and gives the values of an earlier run until there are no more.
struct Recorded<'a>(std::slice::Iter<'a, Number>);

impl Machine for Recorded<'_> {
    type Error = ();

    fn perform(&mut self, _: Step) -> Result<(), Stop<()>> {
        Ok(())
    }

    fn value(&mut self, _: &StepFormula, _: &State) -> Result<Number, Stop<()>> {
        self.0.next().copied().ok_or(Stop::Failed(()))
    }
}

impl Pass {
    /// Takes the route of the run that has had these values. Gives the last value of each open counter.
    pub fn follow(&mut self, values: &Values) -> Counters {
        if matches!(self.route, Route::Fixed) {
            return Counters::new();
        }
        let route = protocol::follow(&self.steps, self.buffers.len(), &mut Recorded(values.numbers.iter()));
        self.rename(&route.state);
        self.skipped_launch = Some(self.first_launch().clone());
        self.stages.iter_mut().for_each(|stage| (stage.launches, stage.first_launch) = (0, None));
        self.transfers = 0;
        protocol::for_each_command(&route.steps, &mut Swaps::none(self.buffers.len()), &mut |command, _| {
            let Step::Launch(launch) = command else { return self.transfers += 1 };
            let stage = &mut self.stages[launch.stage];
            stage.launches += 1;
            stage.first_launch.get_or_insert_with(|| launch.clone());
        });
        self.route = Route::Taken { steps: route.steps, waits: values.waits, is_whole: route.stop.is_none() };
        route.state.counters
    }

    /// What the directives say of a name goes to the buffer that ends up with it.
    fn rename(&mut self, State { swaps, .. }: &State) {
        let before = self.buffers.clone();
        for (named, own) in before.iter().enumerate() {
            let holder = before.iter().find(|other| other.final_name == own.name).unwrap_or(own);
            let buffer = &mut self.buffers[swaps.actual(named)];
            (buffer.final_name, buffer.is_scratch, buffer.view) =
                (own.name.clone(), holder.is_scratch, holder.view);
        }
    }
}

impl Plan {
    /// The same plan after its setup, or its timed steps, have had these values.
    pub fn following(self: &Arc<Self>, is_setup: bool, values: &Values) -> Arc<Self> {
        let pass = self.setup.as_ref().filter(|_| is_setup).unwrap_or(&self.timed);
        if matches!(pass.route, Route::Fixed) {
            return self.clone();
        }
        let mut plan = Self::clone(self);
        plan.as_planned.get_or_insert_with(|| self.clone());
        let counters = plan.setup.as_mut().filter(|_| is_setup).unwrap_or(&mut plan.timed).follow(values);
        plan.env.values.extend(counters.into_iter().map(|(name, last)| (name, Value::Number(last.into()))));
        [plan.bytes, plan.flops] =
            plan.work.each_ref().map(|stated| work::amount(stated.as_deref()?, &plan.env).ok());
        if !is_setup && plan.launches_nothing() && !self.launches_nothing() {
            let note = Diagnostic::note("nothing is launched or timed, as each range or count has come to 0");
            plan.warnings.push(note.at(plan.timed.places.first()));
        }
        Arc::new(plan)
    }
}
