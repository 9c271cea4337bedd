//! The values of expressions at one line, over a work-group.

use std::sync::Arc;

use super::describe::Describer;
use super::inquiry::{self, Inquiry};
use super::probes::ProbeReader;
use super::races;
use crate::analysis::replay::{Detail, Items};
use crate::diagnostic::{Location, Result};
use crate::results::debug::{Printed, Values};

/// Of one expression by one work-item.
const MOST_VISITS: usize = 4096;

pub fn record(
    inquiry: &mut Inquiry,
    group: Items,
    at: Location,
    expressions: Vec<String>,
    probes: &ProbeReader,
) -> Result<Values> {
    let (mut describer, launch) = (Describer::new(inquiry.replay), group.launch);
    let recording = inquiry.record(vec![group.clone()], Detail::Probes)?;
    let (mut printed, mut is_cut_short) = (Vec::new(), recording.is_cut_short);
    for (by, events) in inquiry::by_item(&recording) {
        let mut visits = vec![0; expressions.len()];
        for (expression, value) in
            (0..events.len()).filter_map(|last| probes.read(&mut describer, &events[..=last]))
        {
            is_cut_short |= visits[expression] == MOST_VISITS;
            if visits[expression] < MOST_VISITS {
                printed.push(Printed { expression, item: by.item, visit: visits[expression], value });
                visits[expression] += 1;
            }
        }
    }
    printed.sort_by_key(|own| (own.expression, own.visit, own.item));
    let race = races::of_group(inquiry, &mut describer, group.clone())?;
    Ok(Values {
        at,
        launch: Arc::unwrap_or_clone(describer.launch(launch)),
        items: describer.items(&group),
        expressions,
        printed,
        is_cut_short,
        doubts: inquiry.doubts(launch, race),
    })
}
