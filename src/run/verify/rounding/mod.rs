//! The further chances of a float that has missed its default tolerance. `docs/checking.md` has the rules.
//!
//! A miss is excused by the rounding that its own element is seen to have. Other elements only set a
//! ceiling on that, which can make a bound tighter but never looser.

mod neighbours;
mod noise;
mod perturb;

pub use noise::Subject;
use noise::{Noise, Probe};

use super::matching::{self, Matched, Strictness};
use crate::data::{Array, Difference, Misses, Rule};
use crate::device::WorkerLease;
use crate::plan::Plan;

/// An element may be off by so many roundoffs of the inputs in its place.
const OF_AN_INPUT: f64 = 4.0;
const SAMPLED_MISSES: usize = 1024;

/// What has been measured of one buffer of one variant.
#[derive(Default)]
pub struct Excuses {
    sensitive: Noise,
    capped: Noise,
}

/// The misses of one array, while they are being excused.
struct Case<'a> {
    got: &'a Array,
    matched: &'a mut Matched,
    /// The one that they have missed.
    rule: Rule,
    /// The relative bound of a sum of the output's share of the inputs, for a `half` too.
    rel_of_sum: f64,
    /// For the excuses that could be large by accident.
    ceiling: f64,
}

impl Excuses {
    /// Takes away the misses of `got` that the rounding of its baseline explains.
    pub fn of_baseline(
        &mut self,
        lease: &mut WorkerLease,
        subject: Subject,
        got: &Array,
        matched: &mut Matched,
    ) {
        let Some(mut case) = Case::open(subject, got, matched) else { return };
        case.excuse_by_inputs(subject.plan);
        let arrays = subject.plan.env.buffers.values().map(|input| &**input).chain([subject.result]);
        let extremes = || arrays.flat_map(|array| [array.summary().min.abs(), array.summary().max.abs()]);
        if case.matched.misses.is_some() {
            let most =
                case.rule.most_on_trust(extremes().filter(|size| size.is_finite()).fold(0.0, f64::max));
            case.excuse_by_noise(&mut self.sensitive, lease, (subject, Probe::Sensitive), &|_| most);
        }
        let (ceiling, rel) = (case.ceiling, case.rel_of_sum);
        let cap = |miss: &Difference| ceiling.max(rel * size_of_wanted(miss));
        case.excuse_by_noise(&mut self.capped, lease, (subject, Probe::AnyScale { ceiling }), &cap);
    }

    /// The same by the rounding of the kernel under test, which may have steps that its reference has not.
    pub fn of_tested(
        &mut self,
        lease: &mut WorkerLease,
        subject: Subject,
        got: &Array,
        matched: &mut Matched,
    ) {
        let Some(mut case) = Case::open(subject, got, matched) else { return };
        case.excuse_by_inputs(subject.plan);
        let Some(within_terms) = case.matched.misses.as_ref().map(|misses| misses.within_terms.clone())
        else {
            return;
        };
        let (ceiling, rel, of_inputs) =
            (case.ceiling, case.rel_of_sum, rounding_of_inputs(subject.plan, got));
        let cap = |miss: &Difference| match within_terms.contains(miss.lane) {
            true => f64::INFINITY,
            false => ceiling.max(rel * size_of_wanted(miss)).max(of_inputs(miss.lane)),
        };
        case.excuse_by_noise(&mut self.capped, lease, (subject, Probe::AnyScale { ceiling }), &cap);
    }
}

/// The last resort for two kernels that make their values from ids alone.
pub fn excuse_without_inputs(subject: Subject, matched: &mut Matched) {
    let has_inputs = subject.plan.timed.buffers.iter().any(|own| own.contents.is_some() && own.usage.read);
    if !has_inputs && let Some(case) = Case::open(subject, subject.result, matched) {
        neighbours::excuse(case.got, case.matched, case.ceiling);
    }
}

fn size_of_wanted(miss: &Difference) -> f64 {
    miss.want.map_or(0.0, |want| want.float().abs())
}

/// For each lane of `got`: that of the float inputs that have a lane in the same place.
fn rounding_of_inputs<'a>(plan: &'a Plan, got: &Array) -> impl Fn(usize) -> f64 + use<'a> {
    let inputs = plan.timed.buffers.iter().filter(|buffer| buffer.usage.read);
    let alike: Vec<&Array> = inputs
        .filter_map(|buffer| buffer.contents.as_deref())
        .filter(|own| own.lanes() == got.lanes())
        .collect();
    move |lane| {
        let floats = alike.iter().filter(|input| input.layout.scalar(lane).is_float());
        let of_input =
            |input: &&Array| Some(input.get(lane)?.float().abs() * input.layout.scalar(lane).roundoff());
        OF_AN_INPUT * floats.filter_map(of_input).filter(|error| error.is_finite()).fold(0.0, f64::max)
    }
}

impl<'a> Case<'a> {
    /// `None` if there is nothing that rounding may excuse.
    fn open(
        Subject { plan, buffer, result }: Subject,
        got: &'a Array,
        matched: &'a mut Matched,
    ) -> Option<Self> {
        let scalar = result.layout.coarsest_float()?;
        let is_default = matched.misses.as_ref()?.mismatch.rule.is_default && plan.tolerance.is_none();
        // Where the order is free, a value is not in the same place twice.
        if !is_default || plan.is_unordered(buffer) {
            return None;
        }
        let (want, terms) = (&matched.values, matching::share_of_inputs(plan, got.lanes()));
        let rule = matching::rule(plan, scalar, terms, Strictness::Tolerant);
        let rel_of_sum = Rule::default_for(scalar, terms).rel;
        let is_signed = |array: &Array| array.sample().any(|value| value < 0.0);
        let cancellation = if want.sample().count() < 8 && plan.env.buffers.values().any(|own| is_signed(own))
        {
            // So few sums may all have cancelled by chance.
            30.0
        } else if is_signed(want) && want.sample().any(|value| value > 0.0) {
            3.0
        } else {
            1.0
        };
        let ceiling = cancellation * rel_of_sum * want.typical_size();
        Some(Self { got, matched, rule, rel_of_sum, ceiling })
    }

    fn miss(&self, lane: usize) -> Difference {
        Difference::at(lane, self.got, &self.matched.values)
    }

    fn excuse(&mut self, allowed: impl Fn(&Difference) -> f64) {
        let (got, want) = (self.got, &*self.matched.values);
        let allowed = |lane: usize| allowed(&Difference::at(lane, got, want));
        self.matched.misses = self.matched.misses.take().and_then(|misses| misses.beyond(got, want, allowed));
    }

    /// Whether at least one in a hundred of the misses is within `reach`. If not, the kernel is plainly
    /// wrong, and a few values too many in its count are not worth any work.
    fn is_in_reach(&self, reach: impl Fn(&Difference) -> f64) -> bool {
        let Some(Misses { lanes, .. }) = &self.matched.misses else { return false };
        let sample = lanes.iter().step_by(lanes.len().div_ceil(SAMPLED_MISSES));
        let sample: Vec<Difference> = sample.map(|lane| self.miss(lane)).collect();
        let close = sample.iter().filter(|miss| miss.scalar.is_float() && miss.absolute() <= reach(miss));
        100 * close.count() >= sample.len()
    }

    /// This needs no launch, and also covers a term that was rounded away whole, as in `x * (1 + tanh(x))`.
    fn excuse_by_inputs(&mut self, plan: &Plan) {
        let (of_inputs, ceiling) = (rounding_of_inputs(plan, self.got), self.ceiling);
        let allowed = |miss: &Difference| of_inputs(miss.lane).min(ceiling);
        if self.is_in_reach(allowed) {
            self.excuse(allowed);
        }
    }

    /// The outcome is the same however many rounds other variants have had measured.
    fn excuse_by_noise(
        &mut self,
        noise: &mut Noise,
        lease: &mut WorkerLease,
        (subject, probe): (Subject, Probe),
        cap: &dyn Fn(&Difference) -> f64,
    ) {
        if !self.is_in_reach(cap) {
            return;
        }
        if probe == Probe::Sensitive {
            let early = noise.after_first_rounds(lease, subject, self.rule);
            self.excuse(|miss| early[miss.lane].min(cap(miss)));
            if !self.is_in_reach(|miss| (100.0 * early[miss.lane]).min(cap(miss))) {
                return;
            }
        }
        loop {
            if let Some(allowed) = noise.so_far() {
                self.excuse(|miss| allowed[miss.lane].min(cap(miss)));
            }
            if self.matched.misses.is_none() || !noise.add_round(lease, subject, self.rule, probe) {
                return;
            }
        }
    }
}
