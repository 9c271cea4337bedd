//! Keeps a run from mending a divergent barrier with other guesses.
//!
//! At such a barrier a CPU driver runs work-items that do not exist. They stray or crash, so the retries
//! would grow the buffers, or shrink the groups until the barrier is hidden.

use std::collections::HashSet;

use parking_lot::Mutex;

use crate::analysis::check::{self, Fault};
use crate::analysis::replay;
use crate::device::WorkerLease;
use crate::device::protocol::Step;
use crate::plan::Plan;
use crate::results::Status;
use crate::run::{Attempt, DeviceVerifier, VariantError, Verification, Verifier};
use crate::source::Token;
use crate::source::syntax::{Function, StmtKind};

/// Verifies as usual, but asks the checker before a guess is blamed.
#[derive(Default)]
pub struct BarrierVerifier {
    device: DeviceVerifier,
    /// The programs and launches in which the checker has found no such barrier. A buffer's length is no part of those.
    cleared: Mutex<HashSet<(u64, Vec<Step>)>>,
}

impl Verifier for BarrierVerifier {
    fn verify(&self, lease: &mut WorkerLease, attempt: Attempt) -> Verification {
        let planned = attempt.plan.clone();
        let mut verification = self.device.verify(lease, attempt);
        let plan = verification.result.plan.clone().unwrap_or(planned);
        if plan.guesses.is_empty() || !plan.program.device.is_cpu() {
            return verification;
        }
        let status = match verification.error {
            // Short guesses are common, and each check costs a build.
            Some(VariantError::Overran { .. }) if may_skip_a_barrier(&plan) => Status::OutOfBounds,
            Some(VariantError::Failed { status: Status::Crash, .. }) if has_barrier(&plan) => Status::Crash,
            _ => return verification,
        };
        let code = (plan.program.id, plan.passes().flat_map(|pass| pass.steps.clone()).collect());
        if self.cleared.lock().contains(&code) {
            return verification;
        }
        let inspected = check::inspect(lease, &plan).excuse_guessed_lengths();
        if inspected.has(Fault::DivergentBarrier) {
            inspected.describe_in(&mut verification.result);
            verification.error = Some(VariantError::Explained { status, diagnostics: inspected.findings() });
        } else if inspected.error().is_none() {
            self.cleared.lock().insert(code);
        }
        verification
    }

    fn reads_outputs(&self) -> bool {
        self.device.reads_outputs()
    }

    fn sweep(&self) {
        self.device.sweep();
    }
}

fn is_barrier(token: &Token) -> bool {
    replay::is_barrier(&token.text)
}

pub fn has_barrier(plan: &Plan) -> bool {
    plan.code().flatten().any(is_barrier)
}

/// Whether one stands in a branch, or after a `return`.
fn may_skip_a_barrier(plan: &Plan) -> bool {
    let tree = &plan.program.tree;
    let may_skip = |function: &Function| {
        tree.statements_of(function).map(|id| tree.statement(id)).any(|statement| {
            let end = match statement.kind {
                StmtKind::If | StmtKind::Switch => statement.tokens.end as usize,
                StmtKind::Return => function.tokens.end,
                _ => return false,
            };
            tree.tokens[statement.tokens.start as usize..end].iter().any(is_barrier)
        })
    };
    plan.kernels().flat_map(|kernel| tree.reachable(kernel)).any(may_skip)
}
