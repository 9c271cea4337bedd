//! Finds the work-item that should have written a cell, from the writers of the cells around it.

use super::pattern::{self, Digit};
use super::refusal::Wanted;
use super::{Subject, past, refusal};
use crate::analysis::debug::describe::Describer;
use crate::analysis::debug::inquiry::{self, Inquiry};
use crate::analysis::debug::stores;
use crate::analysis::replay::Memory;
use crate::analysis::replay::{Action, Detail, Event, Orders, Pipeline, Place, SiteId, Watch, WorkItem};
use crate::diagnostic::Result;
use crate::results::debug::Absence;

/// How far apart, in ids, the work-items are whose stores are compared.
const NEIGHBOURS: [i64; 8] = [1, -1, 2, -2, 3, -3, 4, -4];
/// So many writers of nearby cells have theirs compared.
const MOST_SAMPLES: usize = 4;
/// So many stores are tried, the nearest first.
const MOST_STORES: usize = 8;
/// In elements.
const NEAR: i64 = 1 << 16;
const MOST_ELSEWHERE: usize = 4;

/// A work-item by the numbers of its local id, and then those of its group's. It need not exist.
#[derive(Clone)]
struct Suspect {
    launch: usize,
    digits: Vec<i64>,
    store: SiteId,
    /// How often it should have made the store before.
    visit: usize,
    /// Another work-item, and where it has made the like store.
    model: Option<(WorkItem, Place)>,
    /// Whether the store's rule leads from its ids to the very cell.
    is_exact: bool,
}

/// `last` is the last launch with a store to the array.
pub fn explain(
    inquiry: &mut Inquiry,
    describer: &mut Describer,
    subject: Subject,
    last: usize,
) -> Result<Option<Absence>> {
    let (replay, place) = (inquiry.replay, subject.place);
    let memory = describer.memory(place.array, last);
    if let Some(suspect) = by_other_groups(inquiry, subject)?
        && let found @ Some(Absence::Missed { test: Some(_), .. }) =
            examine(inquiry, describer, subject, &suspect)?
    {
        return Ok(found);
    }
    // Each store between two watches is slow, so the far ones wait until they are needed.
    let mut recording = inquiry.run(subject.orders(inquiry, last, surroundings(&memory, place, NEAR)))?;
    if recording.watched_writes == 0 && memory.len() as i64 > NEAR {
        recording = inquiry.run(subject.orders(inquiry, last, surroundings(&memory, place, i64::MAX)))?;
    }
    let is_written = |event: &Event| event.action == Action::Write && !event.is_held_back;
    let near = recording.events().filter(is_written).filter_map(|event| Some((event, event.place?)));
    let size = memory.ty.size() as i64;
    let mut near: Vec<(Event, Place)> = near.filter(|(_, own)| own.array == place.array).collect();
    near.sort_by_key(|(event, own)| {
        let is_other_field = (place.offset - own.offset).rem_euclid(size) >= own.size as i64;
        (is_other_field, own.offset.abs_diff(place.offset), last - event.by.launch)
    });
    let (mut tried, mut suspects) = (Vec::new(), Vec::new());
    for (sample, written) in &near {
        let store = (sample.site, sample.by.launch);
        if tried.contains(&store) || tried.len() == MOST_STORES {
            continue;
        }
        tried.push(store);
        let alike = near.iter().filter(|(own, _)| (own.site, own.by.launch) == store);
        let mut writers: Vec<WorkItem> = Vec::new();
        for (own, _) in alike {
            if writers.len() < MOST_SAMPLES && !writers.contains(&own.by) {
                writers.push(own.by);
            }
        }
        let with_index = |place| {
            let subject = Subject { place, ..subject };
            let suspect = by_index(inquiry, &memory, subject, sample.by.launch)?;
            let (item, model) =
                (find(&replay.pipeline, &suspect, subject).ok()?, Some((sample.by, *written)));
            Some((item, Suspect { store: sample.site, model, ..suspect }))
        };
        let is_own_index = with_index(*written).is_some_and(|(item, _)| item == sample.by);
        let likely = with_index(place).filter(|_| is_own_index).map(|(_, suspect)| suspect);
        match by_pattern(inquiry, &writers, sample.site, subject, likely)? {
            Some(suspect) if suspect.is_exact => return examine(inquiry, describer, subject, &suspect),
            guess => suspects.push(guess),
        }
    }
    let guess = suspects.into_iter().next().unwrap_or_else(|| by_index(inquiry, &memory, subject, last));
    let Some(guess) = guess else { return Ok(Some(Absence::NoRule)) };
    let absence = examine(inquiry, describer, subject, &guess)?;
    // The cell may be meant for a store that nobody has made, and whose rule is therefore not known.
    let has_unknown_rule =
        stores::stores_to(replay, guess.launch, place.array).iter().any(|(site, access)| {
            access.origins.is_some() && *site != guess.store && !tried.contains(&(*site, guess.launch))
        });
    let has_test = matches!(absence, Some(Absence::Missed { test: Some(_), .. }));
    Ok(if has_unknown_rule && !has_test { Some(Absence::SeveralStores) } else { absence })
}

/// Runs the suspect, to see what it has done instead.
fn examine(
    inquiry: &mut Inquiry,
    describer: &mut Describer,
    subject: Subject,
    suspect: &Suspect,
) -> Result<Option<Absence>> {
    let (replay, place) = (inquiry.replay, subject.place);
    let launch = describer.launch(suspect.launch);
    let by = match find(&replay.pipeline, suspect, subject) {
        Ok(by) => by,
        Err(global_id) => return Ok(Some(Absence::NoSuchItem { launch, global_id })),
    };
    let recording =
        inquiry.record_each(suspect.model.iter().map(|own| own.0).chain([by]), Detail::Everything)?;
    let all = inquiry::by_item(&recording);
    let events = all.get(&by).map_or(&[][..], |events| events);
    let model = suspect.model.and_then(|(model, written)| {
        let is_like = |own: &Event| own.site == suspect.store && past::is_write_to(own, written);
        all.get(&model).and_then(|events| Some(&events[..=events.iter().position(is_like)?]))
    });
    let wanted = Wanted { array: place.array, store: suspect.store, visits: suspect.visit, model };
    let (test, store) = match refusal::find(describer, events, &wanted) {
        Some((test, store)) => (Some(Box::new(test)), store),
        None => (None, suspect.store),
    };
    let stores = events.iter().filter(|event| event.action == Action::Write);
    let elsewhere = stores
        .filter_map(|event| {
            past::described(describer, event, event.place.filter(|own| own.array == place.array)?)
        })
        // Its other stores were no mistake, if it has been kept from just this one.
        .take(if test.is_some() && (suspect.is_exact || suspect.visit > 0) { 0 } else { MOST_ELSEWHERE })
        .collect();
    let Some(access) = replay.access_at(store) else { return Ok(None) };
    let store = describer.locate(store, access);
    Ok(Some(Absence::Missed { launch, by: describer.item(by), store, test, elsewhere }))
}

/// For local memory, the work-item whose like is the first to write the cell in the other groups, if they agree.
fn by_other_groups(inquiry: &mut Inquiry, subject: Subject) -> Result<Option<Suspect>> {
    let Some(reader) = subject.reader().filter(|_| subject.is_local) else { return Ok(None) };
    let (launch, place) = (reader.launch, subject.place);
    let watches = vec![Watch { place, launch: Some(launch), group: None }];
    let recording = inquiry.run(Orders { last_launch: Some(launch), watches, ..Orders::default() })?;
    let mut firsts: Vec<Event> = recording.events().filter(|own| past::is_write_to(own, place)).collect();
    firsts.sort_by_key(|own| own.by.group);
    firsts.dedup_by_key(|own| own.by.group);
    let pipeline = &inquiry.replay.pipeline;
    let role = |own: &Event| (own.site, pipeline.local_id(own.by));
    let agree = |first: &&Event| firsts.iter().all(|own| role(own) == role(first));
    let digits = |writer: WorkItem| {
        pipeline
            .local_id(writer)
            .into_iter()
            .chain(pipeline.group_id(reader))
            .map(|digit| digit as i64)
            .collect()
    };
    Ok(firsts.first().filter(agree).map(|first| Suspect {
        launch,
        digits: digits(first.by),
        store: first.site,
        visit: 0,
        model: Some((first.by, place)),
        is_exact: true,
    }))
}

/// The elements around a place, the first ones, and a few at ever greater distances, as far as they are within `reach`.
fn surroundings(memory: &Memory, place: Place, reach: i64) -> Vec<Place> {
    let (size, len) = (memory.ty.size() as i64, memory.len() as i64);
    let row = memory.shape.last().map_or(1, |&row| row as i64);
    let distances = (2..20).map(|power| 1i64 << (2 * power)).chain([row]).filter(|&distance| distance < len);
    let own = place.offset / size;
    let centres = distances
        .flat_map(|distance| [own - distance, own + distance])
        .chain([own, 0])
        .filter(|centre| (centre - own).abs() <= reach);
    let spans =
        centres.map(|centre| (centre - 4).max(0)..(centre + 5).min(len)).filter(|span| !span.is_empty());
    spans
        .map(|span| Place {
            offset: span.start * size,
            size: ((span.end - span.start) * size) as usize,
            ..place
        })
        .collect()
}

/// How far each digit of a work-item goes.
fn sizes(pipeline: &Pipeline, launch: usize) -> Vec<i64> {
    let (grid, sides) = (pipeline.grid(launch), pipeline.launches[launch].global.len());
    grid.group_size[..sides].iter().chain(&grid.group_counts[..sides]).map(|&size| size as i64).collect()
}

fn digits_of(pipeline: &Pipeline, item: WorkItem) -> Vec<i64> {
    pipeline.local_id(item).into_iter().chain(pipeline.group_id(item)).map(|digit| digit as i64).collect()
}

/// `None` if the launch has no such work-item.
fn item_with(pipeline: &Pipeline, digits: &[i64], launch: usize) -> Option<WorkItem> {
    let number = |digits: &[i64], sizes: [usize; 3]| {
        let mut pairs = digits.iter().zip(sizes.map(|size| size as i64)).rev();
        pairs.try_fold(0, |number, (digit, size)| (0..size).contains(digit).then(|| number * size + digit))
    };
    let (grid, (local_id, group_id)) = (pipeline.grid(launch), digits.split_at(digits.len() / 2));
    let group = number(group_id, grid.group_counts)? as u64;
    Some(WorkItem { launch, group, item: number(local_id, grid.size_of(group))? as usize })
}

/// The error is the global id of a suspect outside the range.
fn find(pipeline: &Pipeline, suspect: &Suspect, subject: Subject) -> Result<WorkItem, Vec<i64>> {
    let (launch, sizes) = (&pipeline.launches[suspect.launch], sizes(pipeline, suspect.launch));
    let (half, mut digits, mut id) = (sizes.len() / 2, suspect.digits.clone(), Vec::new());
    for side in 0..half {
        // Past the end of a group there is the next group, whose work-items have cells of their own.
        if subject.is_local || sizes[half + side] > 1 {
            digits[side] = digits[side].clamp(0, sizes[side] - 1);
        }
        id.push(digits[half + side] * sizes[side] + digits[side]);
    }
    let is_inside = id.iter().zip(&launch.global).all(|(own, &size)| (0..size as i64).contains(own));
    let offset =
        |side: usize| launch.offset.as_ref().and_then(|offset| offset.get(side)).map_or(0, |&own| own as i64);
    let with_offset = || id.iter().enumerate().map(|(side, own)| own + offset(side)).collect();
    item_with(pipeline, &digits, suspect.launch).filter(|_| is_inside).ok_or_else(with_offset)
}

/// Records writers of other cells and their neighbours, to learn how the address of their `store` follows the ids.
/// Where they are too few to lead to the cell, the `likely` one is taken.
fn by_pattern(
    inquiry: &mut Inquiry,
    writers: &[WorkItem],
    store: SiteId,
    subject: Subject,
    likely: Option<Suspect>,
) -> Result<Option<Suspect>> {
    let (pipeline, launch) = (&inquiry.replay.pipeline, writers[0].launch);
    let sizes = &sizes(pipeline, launch);
    // Local memory is a group's own.
    let varied = if subject.is_local { sizes.len() / 2 } else { sizes.len() };
    let neighbours = |digit: usize| {
        let pairs = writers.iter().flat_map(|&writer| NEIGHBOURS.map(|units| (writer, units)));
        pairs.filter_map(move |(writer, units)| {
            let mut digits = digits_of(pipeline, writer);
            digits[digit] += units;
            Some((writer, units, item_with(pipeline, &digits, launch).filter(|_| digit < varied)?))
        })
    };
    let items = (0..sizes.len()).flat_map(neighbours).map(|(.., item)| item).chain(writers.iter().copied());
    let recording = inquiry.record_each(items, Detail::Accesses)?;
    let events = inquiry::by_item(&recording);
    let stores = |item: WorkItem| {
        let own = events.get(&item).into_iter().flatten();
        let places =
            own.filter(|own| own.site == store && own.action == Action::Write).filter_map(|own| own.place);
        places.filter(|own| own.array == subject.place.array)
    };
    let made: Vec<Place> = stores(writers[0]).collect();
    let Some(first) = made.first() else { return Ok(None) };
    let (mut digits, mut is_seen) = (Vec::new(), Vec::new());
    for (at, known) in digits_of(pipeline, writers[0]).into_iter().enumerate() {
        let moved = neighbours(at).filter_map(|(writer, units, item)| {
            Some((units, stores(item).next()?.offset - stores(writer).next()?.offset))
        });
        let moved: Vec<(i64, i64)> = moved.collect();
        let Some(step) = pattern::common_step(&moved) else { return Ok(None) };
        is_seen.push(!moved.is_empty());
        digits.push(Digit { step, size: sizes[at], known });
    }
    let (local, groups) = digits.split_at_mut(sizes.len() / 2);
    for (local, group) in local.iter_mut().zip(groups) {
        // If no two of a group have both made the store, its index is likely to follow the global id.
        if local.step == 0 && group.step % (local.size * first.size as i64) == 0 {
            local.step = group.step / local.size;
        }
    }
    // So it is if all the writers lie in one row of groups.
    for (local, group) in (sizes.len() / 2..varied).enumerate() {
        let step = digits[local].step * digits[local].size;
        if !is_seen[group] && sizes[group] > 1 && digits.iter().all(|own| own.step.abs() != step.abs()) {
            digits[group].step = step;
        }
    }
    // The nearest writer may itself have left its loop early, so each one's stores are tried.
    let exact = writers.iter().find_map(|&writer| {
        let known = digits.iter().zip(digits_of(pipeline, writer));
        let digits: Vec<Digit> = known.map(|(&digit, known)| Digit { known, ..digit }).collect();
        stores(writer).enumerate().find_map(|(visit, own)| {
            let (digits, rest) = pattern::solve(&digits, subject.place.offset - own.offset);
            ((0..own.size as i64).contains(&rest) && item_with(pipeline, &digits, launch).is_some())
                .then_some(Suspect {
                    launch,
                    digits,
                    store,
                    visit,
                    model: Some((writer, own)),
                    is_exact: true,
                })
        })
    });
    // If nothing is known to lead to the next cell, the next work-item is the best guess.
    if digits[0].step == 0
        && digits[0].size > 1
        && digits.iter().all(|own| own.step.abs() != first.size as i64)
    {
        digits[0].step = first.size as i64;
    }
    // A loop around the store may have ended too soon.
    let step = made.get(1).map_or(0, |second| second.offset - first.offset);
    digits.push(Digit { step, size: made.len() as i64, known: 0 });
    let (mut values, _) = pattern::solve(&digits, subject.place.offset - first.offset);
    let visit = values.pop().and_then(|visit| usize::try_from(visit).ok()).unwrap_or(0);
    let model = made.get(visit).map(|&own| (writers[0], own));
    let guess = Suspect { launch, digits: values, store, visit, model, is_exact: false };
    Ok(exact.or(likely.filter(|_| visit == 0)).or(Some(guess)))
}

/// Where nothing near has been written, the work-item whose id is the index, or the first of that group.
fn by_index(inquiry: &Inquiry, memory: &Memory, subject: Subject, launch: usize) -> Option<Suspect> {
    let (pipeline, (store, _)) =
        (&inquiry.replay.pipeline, *stores::stores_to(inquiry.replay, launch, subject.place.array).first()?);
    let (sizes, global) = (sizes(pipeline, launch), &pipeline.launches[launch].global);
    let suspect = |digits| Suspect { launch, digits, store, visit: 0, model: None, is_exact: false };
    let index = subject.place.offset / memory.ty.size() as i64;
    let groups: i64 = sizes[global.len()..].iter().product();
    if !subject.is_local && memory.len() as i64 == groups {
        return Some(suspect(digits_of(pipeline, WorkItem { launch, group: index as u64, item: 0 })));
    }
    let sides: Vec<i64> = match memory.shape.len() == global.len() {
        true => memory.shape.iter().rev().map(|&side| side as i64).collect(),
        false if subject.is_local => sizes[..global.len()].to_vec(),
        false => global.iter().map(|&side| side as i64).collect(),
    };
    let (mut rest, mut id) = (index, Vec::new());
    for side in sides[..sides.len() - 1].iter().map(|&side| side.max(1)) {
        id.push(rest % side);
        rest /= side;
    }
    id.push(rest);
    let digits = match subject.reader().filter(|_| subject.is_local) {
        Some(reader) => [&id[..], &digits_of(pipeline, reader)[id.len()..]].concat(),
        None => {
            let sides = || id.iter().zip(&sizes);
            sides().map(|(id, size)| id % size).chain(sides().map(|(id, size)| id / size)).collect()
        }
    };
    Some(suspect(digits))
}
