//! The phrases that the UI shares with `clplay debug`. They hold the user's text as it is.

use crate::results::debug::{Absence, Cell, Doubt, LaunchInfo, Start, Test, Value, Why, Write};
use crate::text::human;

/// `x = 3`, or `x is unset`.
pub fn holding(label: &str, value: &Value) -> String {
    let verb = if matches!(value, Value::Unset | Value::OutOfBounds) { "is" } else { "=" };
    format!("{label} {verb} {value}")
}

/// `blur`, or `blur, launch 2 of 5`.
pub fn launch(launch: &LaunchInfo) -> String {
    let setup = if launch.is_setup { ", in the setup" } else { "" };
    match launch.of {
        1 => launch.kernel.clone(),
        of => format!("{}, launch {} of {of}{setup}", launch.kernel, launch.position + 1),
    }
}

/// `work-item 17 wrote 35 on line 14`, with its launch if there are several.
pub fn write(why: &Why, write: &Write) -> String {
    let part = if write.cell == *origin(why) { String::new() } else { format!("{} = ", write.cell.label) };
    let verb = if write.is_atomic { "atomically made it" } else { "wrote" };
    let (by, line) = (human::id(&write.by.global_id), write.at.line);
    format!("work-item {by} {verb} {part}{} on line {line}{}", write.value, which(&write.launch))
}

/// The cell that the writes of an answer are to.
fn origin(why: &Why) -> &Cell {
    why.copies.last().map_or(&why.cell, |copy| &copy.from)
}

/// A sentence for each `copy` on the way back to that.
pub fn copies(why: &Why) -> impl Iterator<Item = String> {
    why.copies.iter().map(|copy| format!("line {} copied it from {}", copy.at.line, copy.from.label))
}

fn which(own: &LaunchInfo) -> String {
    if own.of == 1 { String::new() } else { format!(" ({})", launch(own)) }
}

/// The sentences that explain a cell without writes. There are none for any other.
pub fn unwritten(why: &Why) -> Vec<String> {
    if !why.writes.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![match &why.start {
        _ if matches!(why.absence, Some(Absence::Unseen)) => "the replay saw no write to it".to_owned(),
        Start::Unwritten if why.too_late.is_some() => "nothing had written it yet".to_owned(),
        Start::Unwritten => "it was never written".to_owned(),
        Start::Step { at, .. } => format!("it comes from `{}` on line {}", at.spelling(), at.line),
        Start::Initializer { text, at, .. } => {
            let text = text.as_ref().map(|text| format!(" `{text}`")).unwrap_or_default();
            let line = at.as_ref().map(|at| format!(" on line {}", at.line)).unwrap_or_default();
            format!("it comes from its initializer{text}{line}")
        }
    }];
    lines.extend(why.too_late.iter().map(|late| format!("only afterwards, {}", write(why, late))));
    lines.extend(why.absence.iter().flat_map(|own| absence(&origin(why).array, own)));
    lines
}

fn absence(array: &str, absence: &Absence) -> Vec<String> {
    match absence {
        Absence::NoStore => vec![format!("no kernel has a store to `{array}`")],
        Absence::Unseen => vec!["it cannot see into pipes and enqueued blocks".to_owned()],
        Absence::NoRule => {
            vec!["it has no likely writer, as the store's index does not follow the ids".to_owned()]
        }
        Absence::SeveralStores => {
            vec![format!(
                "it has no likely writer, as it may be meant for a store to `{array}` that was not made"
            )]
        }
        Absence::Partly(lanes) => vec![format!("never written: {}", human::some_of(lanes))],
        Absence::NoSuchItem { launch, global_id } => vec![format!(
            "its likely writer is work-item {}, but the range of {} has none with that id{}",
            human::id(global_id),
            human::join(&launch.global, "×"),
            which(launch)
        )],
        Absence::Missed { launch, by, store, test: refusal, elsewhere } => {
            let (by, line) = (human::id(&by.global_id), store.line);
            let mut lines =
                vec![format!("its likely writer is work-item {by}, on line {line}{}", which(launch))];
            lines.extend(refusal.as_deref().map(test));
            if !elsewhere.is_empty() {
                let cells = human::join(elsewhere.iter().map(|write| &write.cell.label), ", ");
                lines.push(format!("it wrote {cells} instead"));
            } else if refusal.is_none() {
                lines.push("it never made that store".to_owned());
            }
            lines
        }
    }
}

/// ``on line 5, `i < n` was false, with i = 9, n = 9``
pub fn test(test: &Test) -> String {
    let outcome = test.holds.map_or("chose another case".to_owned(), |holds| format!("was {holds}"));
    let mut text = format!("on line {}, `{}` {outcome}", test.at.line, test.text);
    if !test.values.is_empty() {
        let values = test.values.iter().map(|(name, value)| format!("{name} = {value}"));
        text += &format!(", with {}", human::join(values, ", "));
    }
    if let Some((exit, at)) = &test.exit {
        text += &format!(", so it took the `{}` on line {}", exit.word(), at.line);
    }
    text
}

pub fn doubt(doubt: &Doubt) -> String {
    match doubt {
        Doubt::Unstable => "a replay may differ: the results change between launches, as with a race".into(),
        Doubt::Race => "a replay may differ: the kernel has a race".into(),
        Doubt::Conflict(conflict) => {
            let [first, second] = conflict.parties.each_ref().map(|party| {
                let verb = if party.writes { "writes" } else { "reads" };
                format!("work-item {} {verb} it on line {}", human::id(&party.by.global_id), party.at.line)
            });
            let is_one_group = conflict.parties[0].by.group_id == conflict.parties[1].by.group_id;
            let gap = if is_one_group { "with no barrier between" } else { "in another group" };
            format!("a replay may differ, as {} has a race: {first}, and {second}, {gap}", conflict.cell)
        }
        Doubt::AtomicOrder(at) => {
            format!("a replay may differ: what the atomic on line {} returns depends on the order", at.line)
        }
        Doubt::Guarded => "a replay may differ: it holds back the accesses that go out of bounds".into(),
    }
}

/// What to bear in mind about an answer.
pub fn caveats(why: &Why) -> Vec<String> {
    let differs =
        why.replayed.iter().map(|own| format!("the replay gave {own}, but the run gave {}", why.value));
    let gaps = why
        .absence
        .iter()
        .filter(|_| !why.writes.is_empty())
        .flat_map(|own| absence(&origin(why).array, own));
    gaps.chain(differs).chain(why.doubts.iter().map(doubt)).collect()
}
