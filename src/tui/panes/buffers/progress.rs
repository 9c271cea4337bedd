//! The pane's lower border: the round on show, a bar to drag, and the memory that the frames take.

use ratatui::Frame;
use ratatui::text::Line;

use super::player::{self, Player};
use super::still::Still;
use crate::text::human;
use crate::tui::pane::Slot;
use crate::tui::state::State;
use crate::tui::widgets::span;

/// It keeps its width from round to round, so that the bar stays where it is.
fn label(still: &Still, is_playing: bool) -> String {
    let Still { round, count, .. } = *still;
    let (mark, digits) = (if is_playing { '▶' } else { '‖' }, count.to_string().len());
    let numbered = format!("round {:>digits$} of {count}", round.min(count));
    let width = numbered.len();
    format!(" {mark} {:width$} ", if round > count { "the result" } else { &numbered })
}

fn bar_width(slot: Slot) -> usize {
    usize::from(slot.inner().width / 4).max(2)
}

/// How far along the bar a cell of the border is, from 0 to 1. `None` if it is not near the bar.
pub fn share_at(column: u16, slot: Slot, still: &Still) -> Option<f64> {
    let along = f64::from(column) - label(still, false).chars().count() as f64;
    let last = (bar_width(slot) - 1) as f64;
    (-3.0..=last + 3.0).contains(&along).then(|| (along / last).clamp(0.0, 1.0))
}

/// What the player is waiting for, if anything.
fn delay(player: &Player, state: &State) -> Option<String> {
    let query = player.query();
    if !state.latest.is_finished() && (player.is_playing || query.is_some()) {
        return Some("after the run…".into());
    }
    Some(query?.round.map_or("recording; x cancels".into(), |round| format!("running to {round}…")))
}

fn memory(still: &Still) -> String {
    let bytes = human::bytes(still.bytes as u64);
    if still.stride > 1 {
        format!("1 in {} kept: {bytes}", still.stride)
    } else {
        format!("all kept: {bytes}")
    }
}

/// Without a player, it says how to start one.
pub fn draw(frame: &mut Frame, slot: Slot, state: &State, player: Option<&Player>) {
    let theme = &state.theme;
    let Some(player) = player else {
        if player::plan_with_rounds(state).is_ok() {
            let hint = [span(" space ", theme.accent), span("plays the rounds ", theme.text)];
            slot.draw_foot(frame, Line::from_iter(hint));
        }
        return;
    };
    let (mut line, still) = (Line::default(), player.still(state));
    if let Some(still) = still {
        let width = bar_width(slot);
        let done = still.round * (width - 1) / still.last.max(1);
        line.extend([
            span(label(still, player.is_playing), theme.text.bold()),
            span(format!("{}●", "═".repeat(done)), theme.accent),
            span("┄".repeat(width - 1 - done), theme.dim),
        ]);
    }
    line.extend(delay(player, state).or(still.map(memory)).map(|text| span(format!(" {text} "), theme.dim)));
    slot.draw_foot(frame, line);
}
