//! Records all that one work-group does, and puts it into lockstep.

mod builder;
mod locals;
mod lockstep;
mod values;

use std::sync::Arc;

use builder::{Builder, Logs};
use lockstep::Sign;
pub use values::empty_history;

use super::describe::{self, Describer};
use super::inquiry::Inquiry;
use super::outline::Outline;
use super::probes::ProbeReader;
use super::races;
use crate::analysis::replay::{Detail, Items, Recording, Replay, Site};
use crate::diagnostic::{Diagnostic, Result};
use crate::results::debug::{Expression, Timeline};

pub fn record(
    inquiry: &mut Inquiry,
    group: Items,
    expressions: Vec<Expression>,
    probes: &ProbeReader,
) -> Result<Timeline> {
    let (replay, launch) = (inquiry.replay, group.launch);
    let recording = inquiry.record(vec![group.clone()], Detail::Everything)?;
    let (mut describer, kernel) = (Describer::new(replay), &replay.pipeline.launches[launch].kernel);
    let outline = Outline::of(replay.tree(), &replay.plan.program.unit, kernel);
    let logs = sort_by_item(replay, &outline, &recording, group.items.len());
    let start = Timeline {
        launch: Arc::unwrap_or_clone(describer.launch(launch)),
        items: describer.items(&group),
        expressions,
        is_cut_short: recording.is_cut_short,
        doubts: inquiry.doubts(launch, races::in_group(&mut describer, &recording, launch)),
        ..Timeline::default()
    };
    // All have the same share of the log, but some events take more of it than others.
    let longest = logs.events.iter().map(Vec::len).max().unwrap_or(0);
    let are_partial = |item: usize| recording.is_cut_short && 2 * logs.events[item].len() >= longest;
    let mut builder = Builder::new(start, describer, &outline, probes, &logs);
    lockstep::merge(&outline, &logs.signs, are_partial, |frames, active| builder.step(frames, active));
    let timeline = builder.finish();
    if timeline.steps.is_empty() {
        return Err(
            Diagnostic::input(format!("`{kernel}` has no statement to step through")).hint("give it one")
        );
    }
    Ok(timeline)
}

fn sort_by_item<'a>(replay: &Replay, outline: &Outline, recording: &'a Recording, items: usize) -> Logs<'a> {
    let sign = |(id, site): (usize, &Site)| match *site {
        Site::Stop(statement) => {
            outline.position(statement).map_or(Sign::Other, |stop| Sign::Stop(stop as u32))
        }
        Site::Advance => Sign::Advance,
        Site::Enter(function) => Sign::Enter(function as u32),
        _ if describe::is_barrier(replay, id) => Sign::Barrier,
        _ => Sign::Other,
    };
    let signs: Vec<Sign> = replay.sites.iter().enumerate().map(sign).collect();
    let mut logs = Logs {
        events: vec![Vec::new(); items],
        signs: vec![Vec::new(); items],
        orders: vec![Vec::new(); items],
    };
    for (order, event) in recording.events().enumerate().filter(|(_, event)| event.by.item < items) {
        logs.signs[event.by.item].push(signs[event.site]);
        logs.orders[event.by.item].push(order as u32);
        logs.events[event.by.item].push(event);
    }
    logs
}
