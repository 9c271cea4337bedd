//! The variants side by side: right or wrong, how fast, which is best, and whether the edit helped.

mod answer;
mod columns;
mod names;
mod row;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use self::columns::{Widths, headings, widths};
use self::names::Naming;
pub use self::row::CAVEAT;
use self::row::{DROPPED, row};
use super::trust;
use crate::diagnostic::Result;
use crate::output::lead::{self, LEADER};
use crate::output::profile::explanation::Wording;
use crate::output::{assurance, phrases};
use crate::results::{Order, Outcome, TableOptions, VariantId, VariantResult};
use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::keys::{self, Binding, HelpLine, Hint, Key, Motion, Topic};
use crate::tui::listing::Row;
use crate::tui::pane::{Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{fit, placeholder, shortened, span, window};

/// So many rows of the list come before the lines of the answer, in a pane that is too low for both.
const LEAST_ROWS: usize = 3;

#[derive(Clone, Copy)]
enum Action {
    Sort,
    ShowAll,
}

const KEYS: &[Binding<Action>] = &[Binding(
    Topic::Look,
    &[(Key::Char('S'), Action::Sort), (Key::Char('A'), Action::ShowAll)],
    "sort variants; list all",
)];

/// What there is to say of the selected variant, the most important first.
fn foot(state: &State, outcome: &Outcome, variant: &VariantResult, widths: &Widths, room: usize) -> String {
    let gap = assurance::gap(variant).filter(|_| state.failed_check(outcome).is_none());
    let mut notes = Vec::from_iter(gap.map(|gap| format!("○ ran, but {gap}")));
    if widths.naming != Naming::Whole && variant.key().is_swept() {
        let best = state.listing().lead().map(|lead| outcome.variants[lead.best].key());
        notes.push(names::spelled_out(variant.key(), best));
    }
    if variant.timing.is_dropped {
        let rounds = human::plural(variant.timing.samples.len(), "round");
        notes.push(format!("{DROPPED} dropped after {rounds}, as it had clearly lost"));
    }
    notes.extend(lead::same_code(outcome, variant).map(|same| format!("{same}, whose times it has")));
    // The timer's resolution comes first, but says least.
    notes.extend(variant.caveats.last().map(|caveat| format!("{CAVEAT} {}", caveat.words())));
    if let Some(wording) = Wording::of(outcome, variant) {
        let whole = wording.sentence();
        notes.push(if whole.width() <= room { whole } else { wording.short_sentence() });
    }
    notes.extend(phrases::above_peak(variant).map(String::from));
    human::join(notes, "; ")
}

/// For the border. What does not fit whole is left out, so a failure that may be out of view comes first.
fn detail(state: &State, is_all_in_view: bool, has_answer: bool, room: usize) -> String {
    let (outcome, listing) = (state.shown(), state.listing());
    let failed = (listing.failed > 0 && !is_all_in_view).then(|| format!("✗ {} failed", listing.failed));
    let position = listing.variants().position(|id| id == listing.selected).filter(|_| !is_all_in_view);
    let position = position.map(|at| match listing.is_cut() {
        true => format!("{} of {} listed", listing.variants().count(), outcome.variants.len()),
        false => format!("{} of {}", at + 1, outcome.variants.len()),
    });
    let lead = listing.lead().filter(|_| !has_answer);
    let lead = lead.map(|lead| match lead.leaders().filter(|&id| listing.is_leader(id)).count() {
        1 => format!("{LEADER} leads"),
        leaders => format!("{LEADER} {leaders} tie for the lead"),
    });
    let order = (listing.order == Order::Time).then(|| "by time".to_owned());
    let dropped = (listing.dropped > 0).then(|| format!("{DROPPED} {} dropped", listing.dropped));
    let rounds = phrases::rounds(outcome).map(|(rounds, _)| rounds);
    let mut parts: Vec<_> = [failed, position, lead, order, dropped, rounds].into_iter().flatten().collect();
    while parts.len() > 1 && parts.join("  ").width() > room {
        parts.pop();
    }
    fit(&parts.join("  "), room).trim_end().to_owned()
}

/// The rows that `height` lines show. Until a variant is selected, those are the first.
fn in_view(state: &State, height: usize) -> &[Row] {
    let listing = state.listing();
    let cursor = listing.rows.iter().position(|row| *row == Row::Variant(listing.selected));
    let cursor = cursor.filter(|_| listing.selector.is_some() || state.shown().is_finished()).unwrap_or(0);
    &listing.rows[window(cursor, listing.rows.len(), height)]
}

fn draw_list(frame: &mut Frame, slot: Slot, area: Rect, state: &State, rows: &[Row]) {
    let (outcome, theme) = (state.shown(), &state.theme);
    let current = &outcome.variants[state.selected_index()];
    let ids: Vec<VariantId> = rows.iter().filter_map(Row::variant).collect();
    let widths = widths(state, &ids, area.width.into());
    draw_text(frame, area, span(headings(outcome, current, &widths), theme.dim));
    let room = usize::from(area.width).saturating_sub(2);
    let foot = foot(state, outcome, current, &widths, room);
    if !foot.is_empty() {
        slot.draw_foot(frame, span(format!(" {} ", fit(&foot, room).trim_end()), theme.text));
    }
    for (own, area) in rows.iter().zip(area.rows().skip(1)) {
        match own {
            Row::Variant(id) => draw_text(frame, area, row(state, outcome, *id, &widths)),
            Row::LeftOut { words, has_failures } => {
                let style = if *has_failures { theme.bad } else { theme.dim };
                draw_text(frame, area, span(format!("   {words}; A lists all"), style));
            }
        }
    }
}

/// Its cursor is the selected variant, which all panes share.
#[derive(Default)]
pub struct VariantsPane;

impl Pane for VariantsPane {
    fn title(&self) -> &'static str {
        "Variants"
    }

    fn hints(&self, state: &State) -> Vec<Hint<'static>> {
        let mut hints = vec![("↑↓", "select")];
        let is_swept = state.variant().is_some_and(|variant| variant.key().is_swept());
        if is_swept && !state.is_searching() && state.lesson.is_none() {
            let lacks_winner = state.latest.tuning.as_ref().is_some_and(|tuning| tuning.winner.is_none());
            if state.point_to_keep().is_some() && !lacks_winner {
                hints.push(("w", "keep"));
            }
            hints.push(("S", "sort"));
            hints.extend(state.listing().is_cut().then_some(("A", "all")));
            hints.push(("T", "tune"));
        }
        hints.extend([
            ("enter", "why"),
            ("D", "debug"),
            ("e", "edit"),
            (":", "directive"),
            ("d", "device"),
            ("+-", "global"),
            ("][", "local"),
            ("L", "sweep local"),
            ("c", "check"),
        ]);
        hints
    }

    fn placement(&self) -> Placement {
        Placement::List
    }

    fn wanted_height(&self, state: &State, width: u16) -> usize {
        let answer = answer::lines(state, usize::from(width.saturating_sub(2))).len();
        (answer + state.listing().rows.len()).max(1) + 3
    }

    fn wheel_rows(&self) -> isize {
        1
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        Vec::from_iter(
            state.listing().stepped(|at, len| motion.apply(at, len, slot.page())).map(Request::Select),
        )
    }

    fn help(&self) -> Vec<HelpLine> {
        keys::help(KEYS)
    }

    fn press(&mut self, key: Key, _: Slot, state: &State) -> Result<Vec<Request>> {
        let (listing, table) = (state.listing(), state.table());
        let (table, note) = match (keys::action(KEYS, key), listing.order) {
            (Some(Action::Sort), Order::Source) => {
                (TableOptions { order: Some(Order::Time), ..table }, "variants by time, the best first")
            }
            (Some(Action::Sort), Order::Time) => {
                (TableOptions { order: Some(Order::Source), ..table }, "variants in the order of the source")
            }
            _ if listing.is_cut() => {
                (TableOptions { top: Some(TableOptions::ALL), ..table }, "all variants are listed")
            }
            _ => (TableOptions { top: None, ..table }, "a long list is cut to its leaders"),
        };
        Ok(vec![Request::List(table), Request::Tell(note.to_owned())])
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let (outcome, listing, inner) = (state.shown(), state.listing(), slot.inner());
        let most = usize::from(inner.height).saturating_sub(1 + listing.rows.len().min(LEAST_ROWS));
        let answer =
            shortened(answer::lines(state, inner.width.into()), most, inner.width.into(), Span::default());
        let [above, list] =
            Layout::vertical([Constraint::Length(answer.len() as u16), Constraint::Fill(1)]).areas(inner);
        let rows = in_view(state, usize::from(list.height).saturating_sub(1));

        let room = usize::from(inner.width).saturating_sub(self.title().len() + 3);
        let word = state.variant().and_then(|own| trust::check_word(state, outcome, own));
        let word = word.filter(|word| word.width() + 2 <= room);
        let is_all_in_view = rows.len() == listing.rows.len() && !listing.is_cut();
        let detail =
            detail(state, is_all_in_view, !answer.is_empty(), room - word.map_or(0, |word| word.width() + 2));
        slot.draw_border(frame, state, self.title(), &detail, Some(outcome));
        if let Some(word) = word {
            slot.draw_corner(frame, span(format!(" {word} "), state.theme.dim));
        }
        if !outcome.variants.is_empty() {
            draw_list(frame, slot, list, state, rows);
        } else if answer.is_empty() {
            let is_over = outcome.is_finished();
            let text =
                if is_over { "Nothing ran. Fix the error below and save." } else { "Starting OpenCL…" };
            placeholder(frame, inner, state, text);
        }
        draw_text(frame, above, answer);
    }
}
