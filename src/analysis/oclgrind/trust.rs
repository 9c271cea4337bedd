//! Which of Oclgrind's reports to believe.
//!
//! It runs the code exactly, so an invalid access or a divergent barrier is a fact. Races and
//! uninitialized values are inferred, from a model that knows less than the language does.

use super::report::{Kind, Report};
use crate::build::Program;
use crate::data::Type;
use crate::plan::Plan;
use crate::source::Token;

/// What clplay's own checker has made of the same plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OwnCheck {
    Passed,
    CouldNotRun,
}

/// Whether right kernels get this report too.
pub fn is_false_alarm(report: &Report, program: &Program, own_check: OwnCheck) -> bool {
    let does = |word: &str| report.instructions().any(|instruction| instruction.contains(word));
    let has_three_lanes = |token: &Token| Type::named(&token.text).is_some_and(|ty| ty.lanes() == 3);
    match report.kind {
        // Compare-and-swap loops start from a plain read, and try again if it was stale.
        Kind::Race if does("cmpxchg") && does("= load ") => true,
        // Unoptimized code loads and stores a whole vector to get at one lane.
        Kind::Race => own_check == OwnCheck::Passed && (does("load <") || does("store <")),
        // Copying a struct also copies the unused fourth lane of its 3-vectors.
        Kind::Uninitialized if does("llvm.memcpy") => {
            report.space() == Some("private") || program.tree.tokens.iter().any(has_three_lanes)
        }
        Kind::Overflow => true,
        _ => false,
    }
}

/// Whether the kernels can order their accesses by other means than a barrier, the only one that it knows.
pub fn misjudges_races(plan: &Plan) -> bool {
    let orders = |name: &str| ["atom", "fence", "sub_group"].iter().any(|part| name.contains(part));
    plan.code().flatten().any(|token| orders(token.spelling()))
}

/// Whether the code has something whose result it takes for uninitialized: a pixel, a strided copy, or
/// a swizzle that picks a lane beyond its own length, as `.hi` and `.zw` do.
pub fn loses_track(plan: &Plan) -> bool {
    let reaches_beyond = |name: &str| {
        let lanes: Option<Vec<usize>> = match name.strip_prefix(['s', 'S']) {
            Some(digits) => digits.chars().map(|digit| Some(digit.to_digit(16)? as usize)).collect(),
            None => name.chars().map(|letter| "xyzw".find(letter)).collect(),
        };
        lanes.is_some_and(|lanes| lanes.len() > 1 && lanes.iter().any(|&lane| lane >= lanes.len()))
    };
    plan.code().any(|code| {
        let mut members = code.windows(2).filter(|pair| pair[0].is(".")).map(|pair| pair[1].spelling());
        members.any(|name| matches!(name, "hi" | "odd" | "even") || reaches_beyond(name))
            || code.iter().any(|token| {
                token.is("async_work_group_strided_copy") || token.text.starts_with("read_image")
            })
    })
}
