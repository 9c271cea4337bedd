//! The bar that shows a line's share of the modelled cost, beside the source and in the profile.

use ratatui::text::Span;

use super::state::State;
use super::widgets::{fit, span};
use crate::output::phrases;
use crate::results::profile::{LineProfile, Profile};

/// In cells.
pub const WIDTH: usize = 3;
/// A line with less of the hottest one's cost is drawn faintly.
const WARM: f64 = 0.25;

/// The hottest line fills it. Its length alone tells the heat, so it needs no colour.
pub fn bar(state: &State, profile: &Profile, line: &LineProfile) -> Span<'static> {
    let hottest = profile.lines.iter().map(|line| line.heat).fold(f64::MIN_POSITIVE, f64::max);
    let share = line.heat / hottest;
    let style = if profile.advice.iter().any(|advice| advice.at.is_on_line_of(&line.at)) {
        state.theme.bad
    } else if share >= WARM {
        state.theme.changed
    } else {
        state.theme.dim
    };
    span(fit(&phrases::bar(share, WIDTH), WIDTH), style)
}
