//! The top line: what is running where, and how it is going.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::output::{assurance, phrases};
use crate::results::{Grade, Progress, Status};
use crate::session::Input;
use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::state::State;
use crate::tui::widgets::{cells, fit, span};

/// A longer name would push the rest of the line out of 80 columns.
const NAME_WIDTH: usize = 24;

pub fn activity(state: &State, ticks: usize) -> String {
    let spinner = ['◐', '◓', '◑', '◒'][ticks % 4];
    let running = match state.checks.current() {
        Some(checked) if state.is_checking() => checked,
        _ => &state.latest,
    };
    if let Some(retry) = running.retries.first() {
        let name = fit(&human::printable(&retry.variant.to_string()), NAME_WIDTH);
        return format!("{spinner} {}: trying {}", name.trim_end(), retry.remedy.description());
    }
    match state.latest.progress {
        _ if state.is_checking() => format!("{spinner} checking"),
        Progress::FindingDevices => format!("{spinner} starting"),
        Progress::Building => format!("{spinner} building"),
        Progress::Verifying => format!("{spinner} running"),
        Progress::Measuring(share) => format!("timing {:2.0}%", share * 100.0),
        Progress::Profiling => format!("{spinner} judging budget"),
        Progress::Explaining => format!("{spinner} finding cause"),
        Progress::Searching => match &state.latest.tuning {
            Some(tuning) => format!("{spinner} tuning: {} tried", tuning.tried),
            None => format!("{spinner} tuning"),
        },
        Progress::Probing => format!("{spinner} probing peak"),
        Progress::Cancelled => "cancelled".to_owned(),
        Progress::Done if state.is_checking_unasked() => "checking".to_owned(),
        Progress::Done if state.is_profiling() => "profiling".to_owned(),
        Progress::Done if state.latest.is_sharpening => "sharpening".to_owned(),
        Progress::Done => "idle".to_owned(),
    }
}

/// How the latest run has gone, once there is anything to say.
fn verdict(state: &State) -> Option<(String, Style)> {
    let (outcome, theme) = (&state.latest, &state.theme);
    if let Some(check) = state.failed_check(outcome) {
        let at = check.variants.iter().find_map(|variant| variant.problem()?.location.as_ref());
        let line = at.map(|at| format!(" on line {}", at.line)).unwrap_or_default();
        return Some((format!("✗ check failed{line}"), theme.bad));
    }
    let is_build = || outcome.variants.iter().any(|variant| variant.status == Status::BuildError);
    match (outcome.grade(), assurance::tally(outcome, "/")) {
        (Grade::Failed, None) if is_build() => Some(("✗ build failed".to_owned(), theme.bad)),
        (Grade::Failed, None) => {
            let budget = outcome.variants.iter().find_map(|variant| variant.budget_failure());
            Some((format!("✗ {}", budget.unwrap_or("failed")), theme.bad))
        }
        (grade, tally) => Some((tally?, state.grade_style(grade, &outcome.sources, &outcome.overrides))),
    }
}

fn status(state: &State, ticks: usize) -> Vec<Span<'static>> {
    let (outcome, theme) = (&state.latest, &state.theme);
    let mut parts = Vec::new();
    parts.extend((outcome.save > 0).then(|| span(format!("save {}  ", outcome.save), theme.text)));
    parts.extend(verdict(state).map(|(text, style)| span(format!("{text}  "), style)));
    parts.push(span(
        format!("{} ", activity(state, ticks)),
        if state.is_busy() { theme.warning } else { theme.dim },
    ));
    parts
}

/// `ticks` turns the spinner.
pub fn draw(frame: &mut Frame, area: Rect, state: &State, ticks: usize) {
    let (theme, status) = (&state.theme, Line::from(status(state, ticks)).right_aligned());
    let files = state
        .settings
        .inputs
        .iter()
        .filter_map(|input| if let Input::File(path) = input { path.file_name() } else { None })
        .map(|name| name.to_string_lossy());
    let device = match &state.latest.devices[..] {
        [] => state.shown().devices.first().map(|device| phrases::device(device)).unwrap_or_default(),
        [only] => phrases::device(only),
        several => human::plural(several.len(), "device"),
    };
    let built = state
        .latest
        .variants
        .iter()
        .any(|variant| variant.plan.is_some())
        .then(|| phrases::build_time(&state.latest));
    let parts = [
        ("clplay".to_owned(), theme.accent),
        (human::join(files, " "), theme.text.bold()),
        (device, theme.text),
        (state.variant().map(|variant| phrases::range(variant)).unwrap_or_default(), theme.dim),
        (built.unwrap_or_default(), theme.dim),
    ];
    let mut left = Line::default();
    for (at, (text, style)) in parts.into_iter().enumerate().filter(|(_, (text, _))| !text.is_empty()) {
        let room = usize::from(area.width).saturating_sub(status.width() + left.width() + 3);
        // The file and the device are cut to fit; the rest is left out.
        if (at < 3 && room > 3) || cells(&text) <= room {
            left.push_span(span(format!(" {} ", fit(&text, room).trim_end()), style));
        }
    }
    draw_text(frame, area, left);
    draw_text(frame, area, status);
}
