//! The selected variant's profile: a table of its lines, and a picture of the picked one.

mod details;
mod picture;
mod table;

use std::ops::Range;

use details::Details;
use picture::Room;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Text};

use crate::diagnostic::{Location, Result};
use crate::output::profile::words;
use crate::results::profile::{LineProfile, Profile};
use crate::results::{Outcome, Progress, VariantResult};
use crate::session::Update;
use crate::tui::keys::{HelpLine, Hint, Key, Motion, Topic, cycled};
use crate::tui::pane::{Pane, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, placeholder, span, window, wrapped};

pub const TITLE: &str = "Profile";
/// The table grows beyond its least once the details have this many rows.
const DETAIL_ROWS: usize = 24;
const TABLE_ROWS: Range<usize> = 3..12;

#[derive(Default)]
enum Pick {
    /// Until there is a profile to pick from.
    #[default]
    Worst,
    WholeVariant,
    /// It stays from one variant or save to the next, as long as they have the line.
    Line(Location),
}

#[derive(Default)]
pub struct ProfilePane {
    pick: Pick,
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

/// The line with the worst advice, or else the hottest, with those that have a picture first.
fn worst_line(profile: &Profile) -> Option<usize> {
    let lines = || profile.lines.iter().enumerate();
    let advised =
        profile.advice.iter().find_map(|advice| lines().find(|(_, line)| line.at.is_on_line_of(&advice.at)));
    let rank = |line: &LineProfile| f64::from(u8::from(!line.accesses.is_empty())) + line.heat;
    let (at, _) = advised.or_else(|| lines().max_by(|(_, a), (_, b)| rank(a).total_cmp(&rank(b))))?;
    Some(at)
}

/// An edit may have moved the line, or changed its text.
fn same_line(profile: &Profile, at: &Location) -> Option<usize> {
    let find = |is_same: &dyn Fn(&Location) -> bool| profile.lines.iter().position(|line| is_same(&line.at));
    find(&|own| own.is_on_line_of(at) && own.text == at.text)
        .or_else(|| find(&|own| own.text == at.text))
        .or_else(|| find(&|own| own.is_on_line_of(at)))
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

    /// Row 0 is the whole variant, and each later one a line.
    fn row(&self, profile: &Profile) -> usize {
        let line = match &self.pick {
            Pick::WholeVariant => None,
            Pick::Worst => worst_line(profile),
            Pick::Line(at) => same_line(profile, at).or_else(|| worst_line(profile)),
        };
        line.map_or(0, |at| at + 1)
    }

    fn line<'a>(&self, profile: &'a Profile) -> Option<&'a LineProfile> {
        profile.lines.get(self.row(profile).checked_sub(1)?)
    }

    /// The rows of the table that are in view, under its titles.
    fn table_rows(&self, profile: &Profile, slot: Slot) -> Option<Range<usize>> {
        let height = usize::from(slot.inner().height)
            .saturating_sub(DETAIL_ROWS)
            .clamp(TABLE_ROWS.start, TABLE_ROWS.end);
        (!self.is_enlarged).then(|| window(self.row(profile), profile.lines.len() + 1, height))
    }

    fn details_area(&self, profile: &Profile, slot: Slot) -> Rect {
        let inner = slot.inner();
        let table = self.table_rows(profile, slot).map_or(0, |rows| rows.len() as u16 + 1).min(inner.height);
        Rect { y: inner.y + table, height: inner.height - table, ..inner }
    }

    fn details(&self, shown: Shown, slot: Slot, state: &State) -> Vec<Line<'static>> {
        let Shown { outcome, variant, profile } = shown;
        let area = self.details_area(profile, slot);
        let room = Room { width: area.width.into(), height: area.height.into() };
        let details = Details { state, outcome, variant, profile, room };
        let Some(line) = self.line(profile) else { return details.of_variant() };
        let access = cycled(details::worst_access(line), self.access_steps, line.accesses.len());
        let of_line = details.of_line(line, access, self.is_enlarged);
        [of_line, vec![Line::default()], details.of_variant()].concat()
    }

    fn set_pick(&mut self, pick: Pick) {
        (self.pick, self.access_steps, self.scroll) = (pick, 0, Scroll::default());
    }

    /// `at` is the line of the row, if it is not the first.
    fn pick_row(&mut self, at: Option<Location>, is_current: bool) -> Vec<Request> {
        self.set_pick(at.clone().map_or(Pick::WholeVariant, Pick::Line));
        // An older profile's numbers may mean other lines of the source.
        at.filter(|_| is_current).map(Request::PickLine).into_iter().collect()
    }

    fn move_to(&mut self, row: impl FnOnce(&Self, &Profile) -> Option<usize>, state: &State) -> Vec<Request> {
        let Some(Shown { outcome, profile, .. }) = self.shown(state) else { return Vec::new() };
        let Some(row) = row(self, profile) else { return Vec::new() };
        let at = row.checked_sub(1).map(|at| profile.lines[at].at.clone());
        self.pick_row(at, state.staleness(outcome).is_none())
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
                let lines = wrapped(state, error, &format!("no figures: {}", error.detail()), inner.width);
                frame.render_widget(Text::from(lines), inner);
            }
            _ => placeholder(frame, inner, state, why_there_is_none(state)),
        }
    }
}

impl Pane for ProfilePane {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn hints(&self) -> &'static [Hint<'static>] {
        &[
            ("↑↓", "line"),
            ("←→", "access"),
            ("enter", "enlarge"),
            (",.", "variant"),
            ("M", "model"),
            ("pgdn", "more"),
        ]
    }

    fn has_news(&self, state: &State) -> bool {
        state.profile().is_some_and(|profile| !profile.advice.is_empty())
    }

    fn wheel_rows(&self) -> isize {
        1
    }

    fn help(&self) -> Vec<HelpLine> {
        vec![HelpLine { topic: Topic::Look, keys: vec![Key::Enter], what: "line's picture; enlarge it" }]
    }

    fn press(&mut self, _: Key, slot: Slot, _: &State) -> Result<Vec<Request>> {
        self.is_enlarged ^= slot.has_focus;
        Ok(vec![Request::Focus])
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
                let row = |pane: &Self, profile: &Profile| {
                    Some(motion.apply(pane.row(profile), profile.lines.len() + 1, 1))
                };
                return self.move_to(row, state);
            }
        }
        Vec::new()
    }

    fn click(&mut self, position: Position, slot: Slot, state: &State) -> Vec<Request> {
        let row = |pane: &Self, profile: &Profile| {
            pane.table_rows(profile, slot)?.nth(position.y.checked_sub(slot.inner().y + 1)?.into())
        };
        self.move_to(row, state)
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

    /// Settles on the line that is shown, so that the next variant shows the same one.
    fn refresh(&mut self, _: Slot, state: &State) -> Vec<Request> {
        if let Some(line) = state.profile().and_then(|profile| self.line(profile)) {
            self.pick = Pick::Line(line.at.clone());
        }
        Vec::new()
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let Some(shown @ Shown { outcome, variant, profile }) = self.shown(state) else {
            return self.draw_absence(frame, slot, state);
        };
        let detail = format!("{}  a model of an {} GPU", variant.name, words::vendor(profile.model));
        slot.draw_border(frame, state, TITLE, &detail, Some(outcome));
        slot.draw_foot(frame, span(format!(" {} ", words::sampling(profile.sampling)), state.theme.dim));
        let inner = slot.inner();
        if let Some(rows) = self.table_rows(profile, slot) {
            let lines = table::lines(state, profile, rows, self.row(profile), inner.width.into());
            frame.render_widget(Text::from(lines), inner);
        }
        let (lines, area) = (self.details(shown, slot, state), self.details_area(profile, slot));
        frame.render_widget(Text::from(lines[self.scroll.rows(lines.len(), area.height)].to_vec()), area);
    }
}
