//! A note for each thing that a check has left out.

use super::search::{Found, MOST_WINDOWS};
use super::words;
use crate::analysis::replay::Surveyor;
use crate::analysis::trace;
use crate::diagnostic::Diagnostic;
use crate::plan::Route;
use crate::results::profile::Omission;
use crate::text::human;

/// The groups, launches and memory that the runs have not covered.
pub fn of_search(surveyor: &Surveyor, found: &Found) -> Vec<Diagnostic> {
    let (pipeline, coverage) = (&surveyor.replay.pipeline, &found.coverage);
    let (last, mut notes) = (coverage.launches - 1, Vec::new());
    if let Some(groups) = &coverage.groups {
        let (kernel, all, each) =
            (&pipeline.launches[last].kernel, pipeline.grid(last).groups(), groups.len() / 2);
        let message = format!(
            "of the {all} work-groups of `{kernel}`, only the first {each} and the last {each} were checked, as all take too long"
        );
        notes.push(Diagnostic::note(message).hint("check a smaller range, or raise --timeout"));
    }
    if coverage.launches < pipeline.launches.len() {
        let is_cut = matches!(surveyor.replay.plan.timed.route, Route::Taken { is_whole: false, .. });
        let all = if is_cut { "its".to_owned() } else { pipeline.launches.len().to_string() };
        let message =
            format!("of {all} launches, those after the first {} were not checked", coverage.launches);
        notes.push(Diagnostic::note(message).hint("check a smaller range or fewer rounds"));
    }
    let windows = surveyor.windows().len();
    if windows > MOST_WINDOWS {
        let share = 100 * MOST_WINDOWS / windows;
        let message =
            format!("races and unwritten reads were looked for in only the first {share}% of the memory");
        notes.push(Diagnostic::note(message).hint("check a smaller range"));
    }
    notes
}

/// The parts of the kernels that the checker cannot see into.
pub fn of_code(surveyor: &Surveyor, found: &Found) -> Vec<Diagnostic> {
    let (replay, mut notes) = (&surveyor.replay, Vec::new());
    let (program, tree) = (&replay.plan.program, replay.tree());
    let mut kernels: Vec<&str> = replay.plan.kernels().collect();
    kernels.sort_unstable();
    kernels.dedup();
    for kernel in kernels {
        let parts =
            trace::omissions(program, kernel).unwrap_or_default().into_iter().filter_map(|omission| {
                match omission {
                    Omission::Blocks => Some("its blocks and the kernels that it enqueues"),
                    Omission::Pipes => Some("what it does with pipes"),
                    Omission::Overloads => Some("its own overloads of built-in functions"),
                    Omission::Intrinsics => Some("the accesses of its assembly and intrinsics"),
                    Omission::AtomicOrder => None,
                }
            });
        let parts = human::join(parts, " or ");
        if !parts.is_empty() {
            let note = Diagnostic::note(format!("the check of `{kernel}` does not cover {parts}"));
            notes.push(note.at(program.kernel_location(kernel).as_ref()));
        }
        let is_own = |expr| tree.reachable(kernel).iter().any(|own| tree.body(own).exprs.contains(&expr));
        if let Some(expr) =
            surveyor.unguarded_images().map(|site| replay.expr_of(site)).find(|&expr| is_own(expr))
        {
            let note = Diagnostic::note("this access was not checked, as it may be to any of several images");
            notes.push(note.hint("give each image a function of its own").at(&replay.locate(expr)));
        }
    }
    let one_sided =
        || found.one_sided_hand_offs.first().map(|later| words::one_sided_hand_off(replay, later));
    notes.extend(found.hand_offs.first().map(|race| words::hand_off(replay, race)).or_else(one_sided));
    notes
}
