//! The selected variant's profile: a table of its lines, and a picture of the picked one.

mod details;
mod pick;
mod picture;
mod table;

use std::ops::Range;

use details::Details;
use pick::Pick;
use picture::Room;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use crate::diagnostic::{Location, Result};
use crate::output::profile::words;
use crate::results::profile::{LineProfile, Profile, Sampling};
use crate::results::{Outcome, Progress, VariantResult};
use crate::session::Update;
use crate::tui::clip::draw_text;
use crate::tui::keys::{HelpLine, Hint, Key, Motion, Topic, cycled};
use crate::tui::pane::{Pane, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, placeholder, span, window, wrapped};

pub const TITLE: &str = "Profile";
/// The table grows beyond its least once the details have this many rows.
const DETAIL_ROWS: usize = 24;
const TABLE_ROWS: Range<usize> = 3..12;

#[derive(Default)]
pub struct ProfilePane {
    pick: Pick,
    /// The template whose worst line it is, unless the user has picked it.
    worst_of: Option<String>,
    /// How many accesses the arrow keys have moved on from the line's worst.
    access_steps: isize,
    /// Of the details.
    scroll: Scroll,
    /// Whether the details have the table's room too.
    is_enlarged: bool,
    earlier: Option<Earlier>,
}

/// A variant's last figures, which are shown until it has new ones.
struct Earlier {
    variant: VariantResult,
    outcome: Outcome,
}

impl Earlier {
    /// Keeps none of the buffers, which may be large.
    fn of(variant: &VariantResult, outcome: &Outcome) -> Self {
        Self {
            variant: VariantResult {
                profile: variant.profile.clone(),
                ..VariantResult::pending(variant.spec.clone())
            },
            outcome: Outcome { run: outcome.run, save: outcome.save, ..Outcome::new(outcome.mode) },
        }
    }
}

/// A profile, and what it is of.
#[derive(Clone, Copy)]
struct Shown<'a> {
    outcome: &'a Outcome,
    variant: &'a VariantResult,
    profile: &'a Profile,
}

/// Short enough for the border. The totals have it in full.
fn sampling(sampling: Sampling) -> String {
    if sampling.is_exact() {
        return words::sampling(sampling);
    }
    let [traced, total] = [sampling.traced_groups, sampling.total_groups].map(words::amount);
    format!("{traced} of {total} groups traced{}, scaled", if sampling.is_thinned { " in part" } else { "" })
}

fn why_there_is_none(state: &State) -> &'static str {
    match (state.variant(), state.latest.progress) {
        (_, Progress::Cancelled) => "The run was cancelled. Press r to run again.",
        (Some(variant), Progress::Done)
            if variant.status.has_completed() && state.staleness(state.shown()).is_none() =>
        {
            "Tracing the kernel…"
        }
        (_, Progress::Done) => "Only a variant that runs to its end has a profile.",
        _ => "The profile follows the verdict…",
    }
}

impl ProfilePane {
    fn shown<'a>(&'a self, state: &'a State) -> Option<Shown<'a>> {
        let current = state.variant()?;
        let is_coming = current.profile.is_none() && (current.status.has_completed() || state.is_busy());
        let (variant, outcome) = match &self.earlier {
            Some(old) if is_coming && old.variant.key() == current.key() => (&old.variant, &old.outcome),
            _ => (&**current, &**state.shown()),
        };
        Some(Shown { outcome, variant, profile: variant.figures()? })
    }

    /// The rows of the table that are in view, under its titles.
    fn table_rows(&self, profile: &Profile, slot: Slot) -> Option<Range<usize>> {
        let height = usize::from(slot.inner().height)
            .saturating_sub(DETAIL_ROWS)
            .clamp(TABLE_ROWS.start, TABLE_ROWS.end);
        (!self.is_enlarged).then(|| window(self.pick.row(profile), profile.lines.len() + 1, height))
    }

    fn details_area(&self, profile: &Profile, slot: Slot) -> Rect {
        let inner = slot.inner();
        let gap = usize::from(usize::from(inner.height) > DETAIL_ROWS);
        let table = self.table_rows(profile, slot).map_or(0, |rows| 1 + rows.len() + gap);
        let table = (table as u16).min(inner.height);
        Rect { y: inner.y + table, height: inner.height - table, ..inner }
    }

    fn details(&self, shown: Shown, slot: Slot, state: &State) -> Vec<Line<'static>> {
        let Shown { outcome, variant, profile } = shown;
        let area = self.details_area(profile, slot);
        let room = Room { width: area.width.into(), height: area.height.into() };
        let details = Details { state, outcome, variant, profile, room };
        let Some(line) = self.pick.line(profile) else { return details.of_variant() };
        let access = cycled(details::worst_access(line), self.access_steps, line.accesses.len());
        let of_line = details.of_line(line, access, self.is_enlarged);
        [of_line, vec![Line::default()], details.of_variant()].concat()
    }

    fn set_pick(&mut self, pick: Pick) {
        (self.pick, self.worst_of, self.access_steps, self.scroll) = (pick, None, 0, Scroll::default());
    }

    fn pick_row(&mut self, row: usize, state: &State) -> Vec<Request> {
        let Some(Shown { outcome, profile, .. }) = self.shown(state) else { return Vec::new() };
        let at = row.checked_sub(1).map(|at| profile.lines[at].at.clone());
        // An older profile's numbers may mean other lines of the source.
        let request = at.clone().filter(|_| state.staleness(outcome).is_none()).map(Request::PickLine);
        self.set_pick(at.map_or(Pick::WholeVariant, Pick::Line));
        Vec::from_iter(request)
    }

    fn draw_absence(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let (variant, inner) = (state.variant(), slot.inner());
        slot.draw_border(
            frame,
            state,
            TITLE,
            variant.map_or("", |variant| &variant.name),
            Some(state.shown()),
        );
        match variant.and_then(|variant| variant.profile.as_ref()) {
            Some(Err(error)) => {
                let lines = wrapped(state, error, error.detail(), inner.width);
                draw_text(frame, inner, lines);
            }
            _ => placeholder(frame, inner, state, why_there_is_none(state)),
        }
    }
}

impl Pane for ProfilePane {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        vec![("↑↓", "line"), ("←→", "access"), ("enter", "enlarge"), ("M", "model"), (",.", "variant")]
    }

    fn has_news(&self, state: &State) -> bool {
        state.profile().is_some_and(|profile| !profile.advice.is_empty())
    }

    fn wheel_rows(&self) -> isize {
        1
    }

    fn focused_help(&self) -> Vec<HelpLine> {
        vec![HelpLine { topic: Topic::Focused(TITLE), keys: vec![Key::Enter], what: "enlarge the picture" }]
    }

    fn press(&mut self, _: Key, _: Slot, _: &State) -> Result<Vec<Request>> {
        self.is_enlarged ^= true;
        Ok(Vec::new())
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        let Some(shown) = self.shown(state) else { return Vec::new() };
        match motion {
            Motion::Columns(step) => {
                (self.access_steps, self.scroll) = (self.access_steps + step, Scroll::default())
            }
            Motion::Pages(_) => {
                let (len, area) =
                    (self.details(shown, slot, state).len(), self.details_area(shown.profile, slot));
                self.scroll.apply(motion, len, area.height);
            }
            Motion::Rows(_) | Motion::Start | Motion::End => {
                let row = motion.apply(self.pick.row(shown.profile), shown.profile.lines.len() + 1, 1);
                return self.pick_row(row, state);
            }
        }
        Vec::new()
    }

    fn click(&mut self, position: Position, slot: Slot, state: &State) -> Vec<Request> {
        let rows = self.shown(state).and_then(|shown| self.table_rows(shown.profile, slot));
        let below_titles = position.y.checked_sub(slot.inner().y + 1);
        let row = rows.zip(below_titles).and_then(|(mut rows, y)| rows.nth(y.into()));
        row.map(|row| self.pick_row(row, state)).unwrap_or_default()
    }

    fn pick_line(&mut self, at: &Location) {
        self.set_pick(Pick::Line(at.clone()));
    }

    fn receive(&mut self, update: &Update, state: &State) {
        match update {
            Update::Outcome(new) if new.run != state.latest.run => {
                if let Some(variant) = state.variant().filter(|variant| variant.figures().is_some()) {
                    self.earlier = Some(Earlier::of(variant, state.shown()));
                }
            }
            Update::Profiled(new) => {
                let profiled = || new.variants.iter().filter(|variant| variant.profile.is_some());
                self.earlier.take_if(|old| profiled().any(|variant| variant.key() == old.variant.key()));
            }
            _ => {}
        }
    }

    /// Settles on the line that is shown, so that the next point of a sweep or the next save shows it too.
    fn refresh(&mut self, slot: Slot, state: &State) -> Vec<Request> {
        let (Some(variant), Some(profile)) = (state.variant(), state.profile()) else { return Vec::new() };
        let template = &variant.key().template;
        if matches!(self.pick, Pick::Worst) || self.worst_of.as_ref().is_some_and(|old| old != template) {
            self.set_pick(Pick::Worst);
            self.worst_of = Some(template.clone());
        }
        let Some(LineProfile { at, .. }) = self.pick.line(profile) else { return Vec::new() };
        let is_new = !matches!(&self.pick, Pick::Line(old) if old == at);
        self.pick = Pick::Line(at.clone());
        if is_new && slot.has_focus { vec![Request::PickLine(at.clone())] } else { Vec::new() }
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let Some(shown @ Shown { outcome, variant, profile }) = self.shown(state) else {
            return self.draw_absence(frame, slot, state);
        };
        let detail = format!("{}  a model of an {} GPU", variant.name, words::vendor(profile.model));
        slot.draw_border(frame, state, TITLE, &detail, Some(outcome));
        let inner = slot.inner();
        if let Some(rows) = self.table_rows(profile, slot) {
            let lines =
                table::lines(state, (variant, profile), rows, self.pick.row(profile), inner.width.into());
            draw_text(frame, inner, lines);
        }
        let (lines, area) = (self.details(shown, slot, state), self.details_area(profile, slot));
        let rows = self.scroll.rows(lines.len(), area.height);
        slot.draw_arrows(frame, state, area, rows.clone(), lines.len());
        let more = if rows.end < lines.len() { "pgdn: more; " } else { "" };
        slot.draw_foot(frame, span(format!(" {more}{} ", sampling(profile.sampling)), state.theme.dim));
        draw_text(frame, area, lines[rows].to_vec());
    }
}
