//! `L`: a sweep of the local sizes, its answer, and what is left of it once a point is kept.

use crate::diagnostic::{Diagnostic, Result};
use crate::guess;
use crate::plan::{KnobKind, Plan};
use crate::results::{Outcome, Ranking, VariantId, VariantResult};
use crate::stats::Certainty;
use crate::text::human;
use crate::variants::VariantKey;

pub struct LocalSweep {
    /// The overrides that it takes.
    pub lines: Vec<String>,
    /// The `let` or `define` that the local size follows, with that word. Without one, the sweep has names of its own.
    knob: Option<(&'static str, String)>,
    /// The variant that was selected.
    origin: VariantKey,
    /// The size that it had, or the value of the knob. This comes first, and so is the baseline.
    start: Vec<usize>,
    /// Whether it had `local auto`. The driver does not tell what it chose, so a usual size stands in.
    was_auto: bool,
}

impl LocalSweep {
    /// Its own size, then every power of two that divides the range and that the kernel can take.
    /// `earlier` is a sweep that is still in force.
    pub fn of(origin: &VariantKey, plan: &Plan, earlier: Option<&Self>) -> Result<Self> {
        let (launch, kernel) = (plan.first_launch(), &plan.timed.stages[0].signature.info);
        // An `arg` cannot be swept, but takes the value of a `let` among the overrides.
        let word = |kind| if kind == KnobKind::Define { "define" } else { "let" };
        let knob = plan.range_knobs[1].as_ref().map(|knob| (word(knob.kind), knob.name.clone()));
        if kernel.required_group.is_some() && knob.is_none() {
            let name = &kernel.name;
            return Err(Diagnostic::note(format!("`{name}` fixes its local size with reqd_work_group_size")));
        }
        let most = plan.program.device.largest_group(kernel);
        let (start, was_auto) = match earlier.filter(|earlier| earlier.origin.template == origin.template) {
            // The selection has moved to its best, which is not what the file has.
            Some(earlier) => (earlier.start.clone(), earlier.was_auto),
            None => (own_size(plan), launch.local.is_none()),
        };
        let own = |axis: usize| start.get(axis).copied().unwrap_or(1);
        // Where the range has partial groups already, few sizes or none would divide it.
        let takes_any =
            launch.uneven_side().is_some() && plan.program.usage(&kernel.name).suits_partial_groups;
        let sizes = |axis: usize, limit: usize| {
            let powers = (0..16).map(|power| 1usize << power).filter(|&size| size != own(axis));
            let legal = powers
                .filter(|&size| size <= limit && (takes_any || launch.global[axis].is_multiple_of(size)));
            human::join([own(axis)].into_iter().chain(legal), ", ")
        };
        let lines = match (&knob, &launch.global[..]) {
            (Some((word, name)), global) => {
                let longest = (most as f64).powf(1.0 / global.len() as f64).round() as usize;
                vec![format!("{word} {name} in {}", sizes(0, longest))]
            }
            (None, [_]) => vec![format!("let lx in {}", sizes(0, most)), "local lx".into()],
            (None, global) => {
                let most = most / own(2).max(1);
                let least = (own(0) * own(1)).min(16).min(most);
                let depth = if global.len() > 2 { format!(", {}", own(2)) } else { String::new() };
                vec![
                    format!("let lx in {}", sizes(0, most.min(256))),
                    format!("let ly in {}", sizes(1, most.min(32))),
                    format!("where lx * ly <= {most} && lx * ly >= {least}"),
                    format!("local lx, ly{depth}"),
                ]
            }
        };
        Ok(Self { lines, knob, origin: origin.clone(), start, was_auto })
    }

    pub fn is_among(&self, overrides: &[String]) -> bool {
        self.lines.iter().all(|line| overrides.contains(line))
    }

    /// The best point of its kernel among those that `count`, and the words for that.
    pub fn answer(
        &self,
        outcome: &Outcome,
        counts: impl Fn(&VariantResult) -> bool,
    ) -> Option<(VariantId, String)> {
        let is_own =
            |key: &VariantKey| key.template == self.origin.template && key.size() == self.origin.size();
        let ranking = Ranking::of(&outcome.variants, |own| is_own(own.key()) && counts(own));
        let lead = ranking.leads.first()?;
        let mut sizes: Vec<String> = Vec::new();
        for size in lead.leaders().filter_map(|id| local_size(&outcome.variants[id])).map(human::extent) {
            if !sizes.contains(&size) {
                sizes.push(size);
            }
        }
        let (best, tied) = sizes.split_first()?;
        let time = outcome.variants[lead.best].timing.median().map(human::duration)?;
        let mut words = format!("best local size for {}: {best}, at {time}", self.origin.template);
        if !tied.is_empty() {
            let relation = if lead.certainty >= Certainty::Open { "tied" } else { "not ruled out" };
            words += &format!("; {relation}: {}", human::some_of(tied));
        }
        if self.was_auto {
            words += "; `local auto` was not timed";
        }
        Some((lead.best, words))
    }

    /// The overrides of its run, with the size of `point` in place of the sweep.
    pub fn settled(&self, run: &Outcome, point: &VariantResult) -> Vec<String> {
        let mut overrides = run.overrides.clone();
        overrides.retain(|line| !self.lines.contains(line));
        // Keeping the point puts the value of a name that the file has in its place.
        let is_stated = |name: &str| point.spec.workload.directives.file.defines(name);
        let line = match &self.knob {
            Some((_, name)) if is_stated(name) => None,
            Some((word, name)) => {
                let param = point.key().params.iter().find(|param| param.name == *name);
                param.map(|param| format!("{word} {name} = {}", param.value))
            }
            None if is_stated("lx") && is_stated("ly") => self.lines.last().cloned(),
            None => local_size(point).map(|sides| format!("local {}", human::join(sides, ", "))),
        };
        // A size that suits one kernel says nothing of the others.
        if self.knob.is_none()
            && run.variants.iter().any(|other| other.key().template != point.key().template)
        {
            overrides.push(point.spec.template.title.to_string());
        }
        overrides.extend(line);
        overrides
    }
}

/// The value of the knob that the local size follows, or else its sides.
fn own_size(plan: &Plan) -> Vec<usize> {
    let launch = plan.first_launch();
    match (&plan.range_knobs[1], &launch.local) {
        (Some(knob), _) => vec![knob.value.int() as usize],
        (None, Some(local)) => local.clone(),
        (None, None) => guess::usual_group(&launch.global),
    }
}

fn local_size(variant: &VariantResult) -> Option<&[usize]> {
    variant.plan.as_ref()?.first_launch().local.as_deref()
}
