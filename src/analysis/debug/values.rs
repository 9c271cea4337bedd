//! The values of expressions at one line, over a work-group.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::describe::Describer;
use super::inquiry::{self, Inquiry};
use super::outline::Outline;
use super::probes::ProbeReader;
use super::{races, variables};
use crate::analysis::replay::{Detail, Items, Site};
use crate::diagnostic::{Location, Result};
use crate::results::debug::{Printed, Value, Values};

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
    if probes.may_be_unset() {
        mark_unset(inquiry, &mut describer, &group, probes, &mut printed)?;
    }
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

/// It takes a run of its own, as one that tells of every change has room for far fewer visits.
fn mark_unset(
    inquiry: &mut Inquiry,
    describer: &mut Describer,
    group: &Items,
    probes: &ProbeReader,
    printed: &mut [Printed],
) -> Result<()> {
    let replay = inquiry.replay;
    let kernel = &replay.pipeline.launches[group.launch].kernel;
    let outline = Outline::of(replay.tree(), &replay.plan.program.unit, kernel);
    let recording = inquiry.record(vec![group.clone()], Detail::Everything)?;
    for (by, events) in inquiry::by_item(&recording) {
        let (mut set, mut visits) = (HashSet::default(), HashMap::<usize, usize>::default());
        for (last, event) in events.iter().enumerate() {
            if let Site::Stop(id) = replay.sites[event.site] {
                // A variable that is declared in a loop or a helper starts anew each time.
                for declared in outline.position(id).iter().flat_map(|&stop| &outline.stops[stop].declares) {
                    set.remove(declared);
                }
            } else if let Some((id, _)) = variables::change(describer, event, |_| Value::Unset) {
                set.insert(id);
            } else if let Some((expression, _)) = probes.read(describer, &events[..=last]) {
                let visit = *visits.entry(expression).and_modify(|count| *count += 1).or_insert(0);
                let key = |own: &Printed| (own.expression, own.visit, own.item);
                if probes.needs(event).iter().any(|id| !set.contains(id))
                    && let Ok(position) = printed.binary_search_by_key(&(expression, visit, by.item), key)
                {
                    printed[position].value = Value::Unset;
                }
            }
        }
    }
    Ok(())
}
