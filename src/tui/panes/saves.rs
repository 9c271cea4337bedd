//! The selected variant's time over the runs so far. Any of them can be pinned as the baseline.

use ratatui::Frame;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::diagnostic::{Diagnostic, Result};
use crate::output::phrases;
use crate::results::{Grade, Save};
use crate::session::{Command, Update};
use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::keys::{HelpLine, Hint, Key, Motion, Topic};
use crate::tui::message::Effect;
use crate::tui::pane::{Pane, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{fit, placeholder, span, sparkline, window};

#[derive(Default)]
pub struct SavesPane {
    /// Counted back from the newest.
    cursor: usize,
}

impl Pane for SavesPane {
    fn title(&self) -> &'static str {
        "Saves"
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        vec![("↑↓", "select"), ("p", "pin as baseline"), (",.", "variant")]
    }

    fn wheel_rows(&self) -> isize {
        1
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        self.cursor = motion.apply(self.cursor, state.latest.history.len(), slot.page());
        Vec::new()
    }

    fn help(&self) -> Vec<HelpLine> {
        vec![HelpLine { topic: Topic::More, keys: vec![Key::Char('p')], what: "pin a save as baseline" }]
    }

    /// From another pane, this pins the newest save, or unpins whichever is pinned.
    fn press(&mut self, _: Key, slot: Slot, state: &State) -> Result<Vec<Request>> {
        let back = if slot.has_focus { self.cursor } else { 0 };
        let save = state
            .latest
            .history
            .iter()
            .nth_back(back)
            .ok_or_else(|| Diagnostic::note("there is no finished run to pin"))?;
        let unpins = state.latest.pinned.is_some_and(|pinned| pinned == save.run || !slot.has_focus);
        let (run, note) = if unpins {
            (None, "each run is compared with the one before it again".to_owned())
        } else {
            (Some(save.run), format!("runs are now compared with {}; p unpins it", save.label))
        };
        Ok(vec![Request::Tell(note), Request::Do(Effect::Send(Command::Pin(run)))])
    }

    fn receive(&mut self, update: &Update, state: &State) {
        if matches!(update, Update::Outcome(outcome) if outcome.run != state.latest.run) {
            self.cursor = 0;
        }
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let (saves, theme, inner) = (&state.latest.history, &state.theme, slot.inner());
        slot.draw_border(
            frame,
            state,
            self.title(),
            state.variant().map_or("", |variant| &variant.name),
            None,
        );
        if saves.is_empty() {
            return placeholder(frame, inner, state, "Each finished run is listed here.");
        }
        let key = state.variant().map(|variant| variant.key());
        let median =
            |save: &Save| save.medians.iter().find(|(own, _)| Some(own) == key).map(|(_, median)| *median);
        let slowest = saves.iter().filter_map(median).fold(1.0, f64::max);
        let recent = &saves[saves.len().saturating_sub(usize::from(inner.width).saturating_sub(18))..];
        let bars = Style::new().fg(theme.series(0));
        let trend = span(sparkline(recent.iter().map(|save| median(save).unwrap_or(0.0))), bars);
        let mut lines = vec![
            Line::from(vec![span(" oldest ", theme.dim), trend, span(" newest", theme.dim)]),
            Line::default(),
        ];
        let in_view = window(self.cursor, saves.len(), usize::from(inner.height).saturating_sub(2));
        slot.draw_arrows(frame, state, inner, in_view.clone(), saves.len());
        // The bar gives way to the remarks.
        let bar_width = usize::from(inner.width).saturating_sub(51).clamp(4, 20);
        for back in in_view {
            let (save, is_selected) = (&saves[saves.len() - 1 - back], back == self.cursor);
            let time = median(save).map(human::duration).unwrap_or_default();
            let bar = median(save).map(|ns| phrases::bar(ns / slowest, bar_width)).unwrap_or_default();
            let has_fault = state.checks.failed(&save.sources, &save.overrides).is_some();
            let grade = if has_fault { Grade::Failed } else { save.grade };
            let remark = match grade {
                _ if has_fault => "check failed",
                Grade::Unfinished => "cancelled",
                Grade::Ran => "not verified",
                Grade::Failed | Grade::Verified => "",
            };
            let line = Line::from(vec![
                span(if is_selected { "▸" } else { " " }, theme.accent),
                span(format!("{} ", grade.mark()), state.grade_style(grade, &save.sources, &save.overrides)),
                span(format!("{} {time:>8} ", fit(&save.label, 24)), Style::new()),
                span(fit(&bar, bar_width + 1), bars),
                span(if state.latest.pinned == Some(save.run) { "pinned " } else { "" }, theme.warning),
                span(remark, theme.dim),
            ]);
            lines.push(line.style(if is_selected { theme.selection } else { Style::new() }));
        }
        draw_text(frame, inner, lines);
    }
}
