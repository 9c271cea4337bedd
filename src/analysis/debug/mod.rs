//! The debugger: why a cell holds its value, and what one work-group does, as replays tell them.

mod copies;
mod describe;
pub mod element;
mod error;
mod focus;
mod inquiry;
mod outline;
mod probes;
mod races;
mod stores;
mod timeline;
mod values;
mod variables;
mod why;

use std::sync::Arc;

use copies::Copies;
use inquiry::Inquiry;
use outline::Outline;
use probes::Probe;

use super::replay::Pipeline;
use crate::device::WorkerLease;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::plan::Plan;
use crate::results::debug::{Expression, Focus, Line, Print, Question, Timeline, Values, Why};
use crate::results::{Status, VariantResult};

#[derive(Default)]
pub struct Debugger(Option<Copies>);

/// That of a variant which can be replayed.
pub fn plan_of(variant: &VariantResult) -> Result<&Arc<Plan>> {
    let refusal =
        |reason: &str, hint: &str| Err(Diagnostic::kernel(format!("no replay, as {reason}")).hint(hint));
    match (variant.status, &variant.plan) {
        (_, Some(plan)) if plan.setup.is_none() && plan.launches_nothing() => {
            refusal("nothing is launched", "give the `repeat` a round")
        }
        (Status::Ok | Status::Mismatch | Status::OutOfBounds | Status::Crash, Some(plan)) => Ok(plan),
        (Status::Timeout, _) => {
            refusal("it did not finish", "give its loops a limit, or use a smaller range")
        }
        _ => refusal("it has not run", "make it build and launch first"),
    }
}

/// Whether any of the plan's kernels has a statement on the line.
pub fn runs_line(plan: &Plan, line: &Line) -> bool {
    focus::locate(plan, line).is_ok_and(|line| focus::launch_with(plan, &Pipeline::of(plan), &line).is_some())
}

/// The launch that is stated, or else the first with the line, and the outline of its kernel.
fn launch<'a>(
    plan: &'a Plan,
    stated: Option<usize>,
    line: Option<&Location>,
) -> Result<(usize, Outline<'a>)> {
    let pipeline = Pipeline::of(plan);
    let launch = match stated {
        Some(position) => focus::checked_launch(&pipeline, position)?,
        None => {
            let usual = if plan.launches_nothing() { 0 } else { pipeline.first_timed };
            line.and_then(|line| focus::launch_with(plan, &pipeline, line)).unwrap_or(usual)
        }
    };
    Ok((launch, Outline::of(&plan.program.tree, &plan.program.unit, &pipeline.launches[launch].kernel)))
}

impl Debugger {
    fn copies(&mut self, plan: &Arc<Plan>) -> &mut Copies {
        self.0.take_if(|copies| !Arc::ptr_eq(&copies.plan, plan));
        self.0.get_or_insert_with(|| Copies::new(plan.clone()))
    }

    pub fn why(
        &mut self,
        lease: &mut WorkerLease,
        variant: &VariantResult,
        question: &Question,
    ) -> Result<Why> {
        let replay = self.copies(plan_of(variant)?).plain(lease)?;
        why::answer(&mut Inquiry::new(replay, variant, lease), question)
    }

    pub fn timeline(
        &mut self,
        lease: &mut WorkerLease,
        variant: &VariantResult,
        focus: &Focus,
    ) -> Result<Timeline> {
        let plan = plan_of(variant)?;
        // A save may have left the file shorter.
        let line = focus.line.as_ref().and_then(|line| focus::locate(plan, line).ok());
        let (launch, outline) = launch(plan, focus.launch, line.as_ref())?;
        // The kernel comes after its helpers, and the later a statement is, the more names it knows.
        let here = line.and_then(|line| focus::stop_on(&outline, plan, &line));
        let stops: Vec<usize> = here.into_iter().chain((0..outline.stops.len()).rev()).collect();
        let place = |text: &String| probes::place(&plan.program, &outline, text, &stops);
        let mut probes: Vec<Result<Probe>> = focus.expressions.iter().map(place).collect();
        let (replay, reader) = self.copies(plan).probed(lease, &outline, &mut probes)?;
        let group = focus::group(&replay.pipeline, launch, &focus.group)?;
        let expression = |(text, probe): (&String, Result<Probe>)| {
            let is_placed =
                |id| probe.as_ref().is_ok_and(|probe| probe.places.iter().any(|(own, _)| *own == id));
            let is_in_scope = outline.stops.iter().map(|stop| is_placed(stop.id)).collect();
            Expression {
                text: text.clone(),
                is_in_scope,
                error: probe.err(),
                history: timeline::empty_history(group.items.len()),
            }
        };
        let expressions = focus.expressions.iter().zip(probes).map(expression).collect();
        timeline::record(&mut Inquiry::new(replay, variant, lease), group, expressions, &reader)
    }

    /// Also gives the errors of the expressions that are left out.
    pub fn values(
        &mut self,
        lease: &mut WorkerLease,
        variant: &VariantResult,
        print: &Print,
    ) -> Result<(Values, Vec<Diagnostic>)> {
        let plan = plan_of(variant)?;
        let (tree, line) = (&plan.program.tree, focus::locate(plan, &print.line)?);
        let (launch, outline) = launch(plan, print.launch, Some(&line))?;
        let position = focus::stop_on(&outline, plan, &line)
            .ok_or_else(|| focus::no_code(plan, &Pipeline::of(plan).launches[launch].kernel, &line))?;
        let (stop, mut expressions) = (&outline.stops[position], print.expressions.clone());
        if expressions.is_empty() {
            let is_shown = |&&id: &&_| {
                variables::is_shown(tree, id)
                    && !variables::is_argument(tree, id)
                    && probes::has_value(&outline, stop, id)
            };
            expressions.extend(
                stop.variables.iter().filter(is_shown).map(|&id| tree.variable(id).name.text.to_string()),
            );
        }
        let place = |text: &String| probes::place(&plan.program, &outline, text, &[position]);
        let mut probes: Vec<Result<Probe>> = expressions.iter().map(place).collect();
        if let [Err(only)] = &probes[..] {
            return Err(only.clone());
        }
        let (replay, reader) = self.copies(plan).probed(lease, &outline, &mut probes)?;
        let group = focus::group(&replay.pipeline, launch, &print.group)?;
        let mut values = values::record(
            &mut Inquiry::new(replay, variant, lease),
            group,
            stop.at.clone(),
            expressions,
            &reader,
        )?;
        values.keep_expressions(|position| probes[position].is_ok());
        Ok((values, probes.into_iter().filter_map(Result::err).collect()))
    }
}
