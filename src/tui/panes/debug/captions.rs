//! The words around the debugger's source and grids.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::entries::{self, Entry};
use super::grid::{self, Grid};
use super::navigator::Place;
use crate::data::{self, Scalar, Type};
use crate::output::debug::words;
use crate::results::debug::LocalArray;
use crate::text::human;
use crate::tui::state::State;
use crate::tui::widgets::{cells, fit, rule, span};

/// For the border: the variant, the group and the launch.
pub fn whereabouts(place: &Place) -> String {
    let (launch, name) = (&place.timeline.launch, place.origin.spec.key.to_string());
    let group = human::id(&place.timeline.items[place.item].group_id);
    let launch_name = if launch.of > 1 { words::launch(launch) } else { name.clone() };
    let variant = if launch_name.starts_with(&name) { String::new() } else { format!("{name}: ") };
    format!("{variant}{launch_name}  group {group} of {}", human::join(launch.groups(), "×"))
}

/// Where the step is in time, and how many take it.
pub fn progress(state: &State, place: &Place, width: usize) -> Line<'static> {
    let (timeline, step, theme) = (&place.timeline, place.step, &state.theme);
    let rest = if timeline.is_cut_short { " kept" } else { "" };
    let mut parts = vec![format!("step {} of {}{rest}", step + 1, timeline.steps.len())];
    // The test that ends a loop starts no round.
    let ends_loop = place.ends_loop();
    let rounds = &timeline.rounds(step)[..timeline.rounds(step).len() - usize::from(ends_loop)];
    if !rounds.is_empty() {
        parts.push(format!("round {}", human::join(rounds.iter().map(|round| round + 1), ".")));
    }
    if ends_loop {
        parts.push(format!("the {}loop ends", if rounds.is_empty() { "" } else { "inner " }));
    }
    if let passed @ 1.. = timeline.barriers_passed(step) {
        parts.push(format!("after {}", human::plural(passed, "barrier")));
    }
    let active = format!("{} of {} active", timeline.active(step).len(), timeline.items.len());
    let call = timeline.point(step).calls.last().map(|call| format!("called on line {}", call.at.line));
    parts.extend(call.filter(|call| cells(&format!("{}{call}{active}", parts.join(", "))) + 10 <= width));
    rule(state, vec![span(parts.join(", "), theme.text)], vec![span(active, theme.text)], width)
}

/// An entry in the list, with its value for the picked work-item.
pub fn list_row(
    state: &State,
    place: &Place,
    entry: Entry,
    is_picked: bool,
    widths: [usize; 2],
) -> Line<'static> {
    let theme = &state.theme;
    let (value, style) = match (entry, entry.error()) {
        (_, Some(_)) => ("✗".to_owned(), theme.bad),
        (Entry::Local(_, local), _) if !local.shape.is_empty() => {
            (format!("[{}]", human::join(&local.shape, "×")), theme.dim)
        }
        _ => {
            let index = if let Entry::Local(..) = entry { 0 } else { place.item };
            let value =
                entry.value(place, place.step, index).map_or("–".to_owned(), |value| grid::brief(&value));
            (value, if entry.is_uniform(place) { theme.dim } else { Style::new() })
        }
    };
    // A long expression takes the room that its value leaves.
    let spare = widths[1].saturating_sub(cells(&value)).min(cells(entry.label()).saturating_sub(widths[0]));
    let line = Line::from(vec![
        span(if is_picked { "▸" } else { " " }, theme.accent),
        span(fit(entry.label(), widths[0] + spare) + " ", Style::new()),
        span(fit(&value, widths[1] - spare), style),
    ]);
    line.style(if is_picked { theme.selection } else { Style::new() })
}

/// Over a grid: what it shows, and as much of its legend as fits.
pub fn title(
    state: &State,
    place: &Place,
    entry: Entry,
    grid: &Grid,
    is_heatmap: bool,
    width: usize,
) -> Line<'static> {
    let (theme, timeline) = (&state.theme, &place.timeline);
    let mut line = Line::from(vec![
        span(format!(" {}", entry.label()), theme.accent),
        span(format!("  {} {}", entry.type_name(), grid.more()), theme.dim),
    ]);
    let mut legends: Vec<Vec<Span>> = Vec::new();
    if is_heatmap && let Some((low, high)) = grid.range() {
        let swatches =
            (0..4).map(|at| grid::paint(state, f64::from(at) / 3.0)).map(|(fill, style)| span(fill, style));
        let [low, high] = [format!("  {} ", human::figure(low)), format!(" {}", human::figure(high))];
        legends.push(
            [span(low, theme.dim)].into_iter().chain(swatches).chain([span(high, theme.dim)]).collect(),
        );
    }
    let signs = match entry {
        Entry::Local(at, _) if entries::accesses(place, at).next().is_some() => "  ↑ read ↓ written",
        Entry::Local(..) => "",
        _ if timeline.active(place.step).len() == timeline.items.len() => "",
        Entry::Variable(_) if !is_heatmap => "  (…) inactive",
        _ => "  – inactive",
    };
    legends.push(vec![span(signs, theme.dim)]);
    for legend in legends {
        if line.width() + legend.iter().map(Span::width).sum::<usize>() <= width {
            line.extend(legend);
        }
    }
    line
}

pub fn element(local: &LocalArray, index: usize) -> String {
    if local.shape.is_empty() {
        return local.name.to_string();
    }
    data::label_lane(&local.name, &Type::Scalar(Scalar::Int), &local.shape, index)
}

/// The picked work-item with its value in full, or with what it is about to do to a local array.
/// `element` is the one that the user has moved to.
pub fn readout(state: &State, place: &Place, entry: Entry, cursor: Option<usize>) -> Line<'static> {
    let (timeline, step, theme) = (&place.timeline, place.step, &state.theme);
    let item = &timeline.items[place.item];
    let local_id = if item.local_id == item.global_id {
        String::new()
    } else {
        format!(", local {}", human::id(&item.local_id))
    };
    let idle = if timeline.is_active(step, place.item) { "" } else { ", inactive" };
    let who = span(format!(" work-item {}{local_id}{idle}: ", human::id(&item.global_id)), theme.dim);
    let what = match (entry, cursor) {
        (Entry::Local(_, local), Some(index)) => {
            let value = format!(" {}", words::holding(&element(local, index), &local.value(step, index)));
            return Line::from(vec![
                span(value, Style::new()),
                span("   enter: go to its last write", theme.dim),
            ]);
        }
        (Entry::Local(at, local), None) => {
            let accesses = entries::own_accesses(place, at).map(|access| {
                let (sign, seen) =
                    if access.writes { ('↓', access.step + 1) } else { ('↑', access.step) };
                format!(
                    "{sign} {}",
                    words::holding(&element(local, access.element), &local.value(seen, access.element))
                )
            });
            let accesses = human::join(accesses.take(16), "  ");
            if accesses.is_empty() { format!("no access to {} in this step", local.name) } else { accesses }
        }
        _ => match entry.value(place, step, place.item) {
            Some(value) => words::holding(entry.label(), &value),
            None => format!("{} has no value here", entry.label()),
        },
    };
    Line::from(vec![who, span(what, Style::new())])
}
