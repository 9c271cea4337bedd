//! What stands under the table: the pictures of the picked line, or the whole variant in words.

use ratatui::style::Style;
use ratatui::text::Line;

use super::picture::{self, Room};
use crate::output::phrases;
use crate::output::profile::events::{self, Event};
use crate::output::profile::explanation::Wording;
use crate::output::profile::{tables, words};
use crate::results::profile::{AccessProfile, Advice, LineProfile, Profile};
use crate::results::{Outcome, VariantResult};
use crate::text::human;
use crate::tui::state::State;
use crate::tui::widgets::{paragraph, rule, span};

/// A picture is not made smaller than this to leave room for words.
const FAIR_PICTURE: usize = 12;
/// Nor larger than this while there is more to show.
const AMPLE_PICTURE: usize = 18;
const LABEL_WIDTH: usize = 16;

pub struct Details<'a> {
    pub state: &'a State,
    pub outcome: &'a Outcome,
    pub variant: &'a VariantResult,
    pub profile: &'a Profile,
    pub room: Room,
}

/// The position of the access that wastes most.
pub fn worst_access(line: &LineProfile) -> usize {
    let rank = |access: &AccessProfile| (access.waste(), access.transactions);
    (0..line.accesses.len()).rev().max_by_key(|&at| rank(&line.accesses[at])).unwrap_or(0)
}

impl Details<'_> {
    /// Begins with this access, and goes on with as many of the others as fit.
    pub fn of_line(&self, line: &LineProfile, first: usize, is_enlarged: bool) -> Vec<Line<'static>> {
        let (geometry, Room { width, height }) = (self.profile.model.geometry(), self.room);
        let advice = self.profile.advice.iter().filter(|advice| advice.at.is_on_line_of(&line.at));
        let advice: Vec<_> = advice.flat_map(|advice| self.advice(advice, "")).collect();
        let count = line.accesses.len();
        let picture = |at: usize, height: usize| {
            let position = if count > 1 { format!("  ←→ {} of {count}", at + 1) } else { String::new() };
            picture::of_access(self.state, &line.accesses[at], geometry, &position, Room { width, height })
        };
        let mut lines = match count {
            0 => picture::of_activity(self.state, line, geometry, width),
            _ if is_enlarged => picture(first, height.saturating_sub(advice.len()).max(FAIR_PICTURE)),
            _ => picture(
                first,
                height.saturating_sub(advice.len()).clamp(FAIR_PICTURE.min(height), AMPLE_PICTURE),
            ),
        };
        lines.extend(advice);
        for other in (1..count).map(|step| (first + step) % count) {
            let left = height.saturating_sub(lines.len() + 1);
            let picture = picture(other, left.min(AMPLE_PICTURE));
            if picture.len() > left {
                break;
            }
            lines.push(Line::default());
            lines.extend(picture);
        }
        lines.push(Line::default());
        lines.push(self.heading(&words::place(self.variant, &line.at)));
        let runs = format!(
            "{}, with {} of {} lanes active",
            words::amount(line.executions),
            words::mean(line.active_lanes),
            geometry.lanes
        );
        lines.extend(self.fact("executions", &runs, Style::new()));
        lines.extend(self.events(events::of(&line.counters)));
        lines
    }

    pub fn of_variant(&self) -> Vec<Line<'static>> {
        let (theme, profile) = (&self.state.theme, self.profile);
        let mut lines = Vec::new();
        if let Some((baseline, explanation)) =
            self.outcome.baseline_of(self.variant).zip(Wording::of(self.outcome, self.variant))
        {
            lines.push(self.heading(&format!("vs {}: {}", baseline.name, phrases::standing(self.variant))));
            lines.extend(paragraph(&explanation.sentence(), " ", Style::new(), self.room.width));
        }
        lines.push(self.heading("advice, worst first"));
        for advice in &profile.advice {
            lines.extend(self.advice(advice, &format!("{}: ", words::place(self.variant, &advice.at))));
        }
        if profile.advice.is_empty() {
            lines.extend(paragraph(
                "The model finds nothing to improve.",
                " ",
                Style::new(),
                self.room.width,
            ));
        }
        lines.push(self.heading("totals"));
        lines.extend(self.events(tables::totals(profile)));
        lines.extend(self.fact("trace", &words::sampling(profile.sampling), Style::new()));
        let caveats = [words::LEFT_OUT.to_owned()].into_iter().chain(words::omissions(profile));
        let model = format!("This is {}: {}.", words::model(profile.model), human::join(caveats, "; "));
        lines.extend(paragraph(&model, " ", theme.dim, self.room.width));
        lines
    }

    fn heading(&self, title: &str) -> Line<'static> {
        rule(self.state, vec![span(title, self.state.theme.text)], Vec::new(), self.room.width)
    }

    fn advice(&self, advice: &Advice, place: &str) -> Vec<Line<'static>> {
        let (theme, width) = (&self.state.theme, self.room.width);
        let message = paragraph(&format!("{place}{}", advice.message), " ▲ ", theme.warning, width);
        [message, paragraph(&format!("fix: {}", advice.hint), "   ", Style::new(), width)].concat()
    }

    fn fact(&self, label: &str, text: &str, style: Style) -> Vec<Line<'static>> {
        let mut lines = paragraph(text, "", style, self.room.width.saturating_sub(LABEL_WIDTH + 1));
        for (at, line) in lines.iter_mut().enumerate() {
            let label = if at == 0 { label } else { "" };
            line.spans.insert(0, span(format!(" {label:LABEL_WIDTH$}"), self.state.theme.dim));
        }
        lines
    }

    fn events(&self, events: Vec<Event>) -> Vec<Line<'static>> {
        let style = |is_wasteful| if is_wasteful { self.state.theme.warning } else { Style::new() };
        events
            .iter()
            .flat_map(|event| self.fact(event.title, &event.text, style(event.is_wasteful)))
            .collect()
    }
}
