//! The time that all retries of one variant share. Its first try is free.

use std::time::{Duration, Instant};

use super::blame;
use super::strays::Strays;
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::results::{Remedy, Retry};
use crate::run::{RunContext, VariantError};
use crate::text::human;
use crate::variants::VariantKey;

/// For the workers and builds that a retry may need, however short `--timeout` is.
const BASE: Duration = Duration::from_secs(30);
/// The budget also has room for this many launches that time out.
const TIMEOUTS: u32 = 3;
/// Retries that take less than this together are not worth a word.
const MOMENT: Duration = Duration::from_secs(3);

/// What a variant's tries have come to. It lasts for the whole run.
#[derive(Clone, Debug, Default)]
pub struct Spending {
    pub strays: Strays,
    pub(super) has_run: bool,
    time: Duration,
    remedies: Vec<Remedy>,
    /// Of the latest try that ended in an error for the user.
    last_error: Option<String>,
    /// Why it must start over, if the latest try says so.
    restart: Option<Remedy>,
}

/// Hears of each retry as it starts, and from when on it is worth showing.
type Announce<'a> = &'a dyn Fn(Retry, Instant);

pub struct Budget<'a> {
    pub spending: Spending,
    variant: &'a VariantKey,
    limit: Duration,
    clock: &'a dyn Fn() -> Instant,
    counted_until: Instant,
    announce: Announce<'a>,
}

impl<'a> Budget<'a> {
    pub fn new(
        context: &RunContext<'a>,
        variant: &'a VariantKey,
        spending: Spending,
        announce: Announce<'a>,
    ) -> Self {
        let limit = BASE.saturating_add(context.options.limits.launch.saturating_mul(TIMEOUTS));
        Self { spending, variant, limit, clock: context.clock, counted_until: (context.clock)(), announce }
    }

    /// Why a variant that has run before starts over.
    pub(super) fn opening(&self) -> Remedy {
        self.spending.restart.unwrap_or(Remedy::SharedInputs)
    }

    /// Makes one try, unless the time is used up. A try that has begun is never cut short.
    pub(super) fn spend(
        &mut self,
        remedy: Remedy,
        plan: &Plan,
        verify: impl FnOnce() -> Result<(), VariantError>,
    ) -> Result<(), VariantError> {
        self.count_time();
        if self.spending.time >= self.limit {
            return Err(VariantError::OutOfTime(self.explain(plan)));
        }
        if self.spending.has_run {
            self.spending.remedies.push(remedy);
            let number = self.spending.remedies.len();
            let retry = Retry { variant: self.variant.clone(), number, remedy, budget: self.limit };
            (self.announce)(retry, self.counted_until + MOMENT.saturating_sub(self.spending.time));
        }
        let ended = verify();
        self.count_time();
        self.spending.has_run |= !matches!(ended, Err(VariantError::TooLargeForHelper));
        self.spending.restart = match ended {
            Err(VariantError::Interrupted(_) | VariantError::TooLargeForHelper) => Some(Remedy::OtherWorker),
            _ => None,
        };
        if let Err(VariantError::Failed { diagnostics, .. } | VariantError::Overran { diagnostics, .. }) =
            &ended
        {
            self.spending.last_error = diagnostics.first().map(|error| error.message.clone());
        }
        ended
    }

    /// Planning counts too, since it fills the buffers that have grown.
    fn count_time(&mut self) {
        let now = (self.clock)();
        if self.spending.has_run {
            self.spending.time += now.saturating_duration_since(self.counted_until);
        }
        self.counted_until = now;
    }

    fn explain(&self, plan: &Plan) -> Diagnostic {
        let Spending { remedies, last_error, .. } = &self.spending;
        let firsts = remedies.iter().enumerate().filter(|(at, remedy)| !remedies[..*at].contains(remedy));
        let mut message = format!(
            "`{}` has used up its {} for retries ({} s plus {TIMEOUTS} × --timeout) after trying {}",
            self.variant,
            human::duration(self.limit.as_nanos() as f64),
            BASE.as_secs(),
            human::join(firsts.map(|(_, remedy)| remedy.description()), ", then "),
        );
        if let Some(error) = last_error {
            message += &format!("; the last error was: {error}");
        }
        let hint = match blame::list_guesses(plan) {
            Some(guessed) => format!("state what was guessed ({guessed})"),
            None => "state the sizes of all variants".to_owned(),
        };
        Diagnostic::input(message)
            .at(plan.program.kernel_location(&plan.first_launch().kernel).as_ref())
            .hint(format!("{hint} with `//@ arg` and `//@ global`, or raise --timeout"))
    }
}
