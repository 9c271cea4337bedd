//! Why a cell holds its value: who wrote it, what that work-item had read, and who wrote those in turn.

mod page;

use std::sync::Arc;

use page::Page;
use ratatui::Frame;
use ratatui::layout::Position;

use super::buffers;
use super::origin::{self, Origin};
use crate::diagnostic::{Diagnostic, Result};
use crate::output::phrases;
use crate::results::VariantResult;
use crate::results::debug::{Element, Question};
use crate::session::{Command, Update};
use crate::text::human;
use crate::tui::keys::{self, Binding, HelpLine, Hint, Key, Motion, Topic};
use crate::tui::message::Effect;
use crate::tui::pane::{Pane, Request, Slot};
use crate::tui::state::State;
use crate::tui::subject::{Moment, Subject};
use crate::tui::widgets::cells;

const TITLE: &str = "Why";

#[derive(Clone, Copy)]
enum Action {
    Follow,
    Back,
    Debug,
}

const OWN: Topic = Topic::Focused(TITLE);
const KEYS: &[Binding<Action>] = &[
    Binding(OWN, &[(Key::Enter, Action::Follow)], "who wrote what was read?"),
    Binding(OWN, &[(Key::Esc, Action::Back)], "back along the trail"),
    Binding(OWN, &[(Key::Char('D'), Action::Debug)], "debug this work-item here"),
];

#[derive(Default)]
pub struct WhyPane {
    element: Option<Element>,
    /// What the element was last asked about, which its next run or another variant outdates.
    asked: Option<Origin>,
    waiting: Option<Question>,
    trail: Option<Trail>,
    error: Option<Diagnostic>,
    /// Whether the source has yet to be told where the last page is.
    has_moved: bool,
}

struct Trail {
    origin: Origin,
    /// The element's, and then one for each read that was followed.
    pages: Vec<Page>,
}

/// What a check wanted there, if the element misses it.
fn missed(variant: &VariantResult, element: &Element) -> Option<String> {
    let buffer = variant.buffer(&element.buffer)?;
    let (array, wanted) = (buffer.after.as_ref()?, buffer.wanted.as_ref()?);
    Some(phrases::lane_as(array, &wanted.values, wanted.wrong.first_in(element.lanes.clone())?))
}

impl Trail {
    /// The cells on the way here, less the earliest where they do not fit.
    fn path(&self, room: usize) -> String {
        let labels: Vec<_> = self.pages.iter().map(|page| &page.why.cell.label).collect();
        let from = |first: usize| {
            format!("{}{}", if first > 0 { "… ‹ " } else { "" }, human::join(&labels[first..], " ‹ "))
        };
        (0..labels.len()).map(from).find(|path| cells(path) <= room).unwrap_or_else(|| from(labels.len() - 1))
    }
}

impl WhyPane {
    fn page(&mut self) -> Option<&mut Page> {
        self.trail.as_mut()?.pages.last_mut()
    }

    fn ask(&mut self, variant: &Arc<VariantResult>, question: Question) -> Request {
        (self.waiting, self.error) = (Some(question.clone()), None);
        Request::Do(Effect::Send(Command::Why(variant.clone(), Box::new(question))))
    }

    fn follow(&mut self, state: &State) -> Result<Request> {
        let trail = self.trail.as_ref().ok_or_else(|| Diagnostic::note("there is no answer yet"))?;
        let current = origin::replayable(state).filter(|(_, origin)| origin.is(&trail.origin));
        let (variant, _) = current.ok_or_else(|| Diagnostic::note("this answer is of another run"))?;
        let read = trail.pages.last().and_then(Page::picked_read);
        let read = read.ok_or_else(|| Diagnostic::note("the trail ends here").hint("`esc` goes back"))?;
        let lost = || Diagnostic::note(format!("{} has no writer to go to", read.cell.label));
        let lead = read.lead.clone().ok_or_else(lost)?;
        Ok(self.ask(variant, Question::Read(lead)))
    }

    fn back(&mut self) -> Option<Request> {
        if matches!(self.waiting, Some(Question::Read(_))) {
            self.waiting = None;
            return None;
        }
        match &mut self.trail {
            Some(trail) if trail.pages.len() > 1 => {
                trail.pages.pop();
                (self.error, self.has_moved) = (None, true);
                None
            }
            _ => Some(Request::Show(buffers::TITLE)),
        }
    }

    fn debug(&mut self) -> Result<Request> {
        let moment = self.page().and_then(|page| page.moment());
        let (actor, goal) = moment.ok_or_else(|| Diagnostic::note("no work-item has had to do with it"))?;
        Ok(Request::Open(Subject::Moment(Box::new(Moment { actor: Some(actor), goal }))))
    }
}

impl Pane for WhyPane {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        vec![("↑↓", "read"), ("enter", "follow it"), ("esc", "back"), ("D", "debug here"), ("e", "edit")]
    }

    fn has_tab(&self) -> bool {
        false
    }

    fn needs_room(&self) -> bool {
        true
    }

    fn wheel_rows(&self) -> isize {
        1
    }

    fn focused_help(&self) -> Vec<HelpLine> {
        keys::help(KEYS)
    }

    fn open(&mut self, subject: &Subject) -> bool {
        let Subject::Element(element) = subject else { return false };
        *self = Self { element: Some(element.clone()), ..Self::default() };
        true
    }

    fn press(&mut self, key: Key, _: Slot, state: &State) -> Result<Vec<Request>> {
        Ok(Vec::from_iter(match keys::action(KEYS, key) {
            Some(Action::Follow) => Some(self.follow(state)?),
            Some(Action::Back) => self.back(),
            Some(Action::Debug) => Some(self.debug()?),
            None => None,
        }))
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, _: &State) -> Vec<Request> {
        if let Some(page) = self.page() {
            page.navigate(motion, slot.page() / 2 + 1);
            self.has_moved |= matches!(motion, Motion::Columns(_));
        }
        Vec::new()
    }

    fn click(&mut self, position: Position, slot: Slot, state: &State) -> Vec<Request> {
        if let Some(Trail { origin, pages }) = &mut self.trail
            && let Some(page) = pages.last_mut()
        {
            page.click(position, slot.inner(), state, origin);
        }
        Vec::new()
    }

    fn receive(&mut self, update: &Update, _: &State) {
        let (Update::Why(variant, question, answer), Some(origin)) = (update, &self.asked) else { return };
        if !origin.is_of(variant) || self.waiting.take_if(|waiting| *waiting == **question).is_none() {
            return;
        }
        match (&**question, answer, &mut self.trail) {
            (Question::Element(element), Ok(why), _) => {
                let pages = vec![Page::new(why.clone(), missed(variant, element))];
                self.trail = Some(Trail { origin: origin.clone(), pages });
            }
            (Question::Element(_), Err(_), _) => self.trail = None,
            (Question::Read(_), Ok(why), Some(trail)) => trail.pages.push(Page::new(why.clone(), None)),
            (Question::Read(_), ..) => {}
        }
        (self.error, self.has_moved) = (answer.as_ref().err().cloned(), true);
    }

    /// Asks about the element again after each save, and for each variant.
    fn refresh(&mut self, slot: Slot, state: &State) -> Vec<Request> {
        let mut requests = Vec::new();
        // An older answer's numbers may mean other lines of the source.
        let is_current =
            self.trail.as_ref().is_some_and(|own| state.staleness(&own.origin.outcome).is_none());
        if std::mem::take(&mut self.has_moved) && is_current && slot.has_focus {
            requests.extend(self.page().and_then(|page| page.place().cloned()).map(Request::PointAt));
        }
        if let (Some(element), Some((variant, origin))) = (self.element.clone(), origin::replayable(state))
            && !self.asked.as_ref().is_some_and(|asked| asked.is(&origin))
        {
            self.asked = Some(origin);
            requests.push(self.ask(variant, Question::Element(element)));
        }
        requests
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let trail = self.trail.as_ref().filter(|trail| trail.origin.is_selected(state));
        let Some((trail, page)) = trail.and_then(|trail| Some((trail, trail.pages.last()?))) else {
            return origin::draw_absence(frame, slot, state, TITLE, self.error.as_ref());
        };
        let name = format!("  of {}", trail.origin.spec.key);
        let path = trail.path(usize::from(slot.area.width).saturating_sub(cells(&name) + 10));
        slot.draw_border(frame, state, TITLE, &(path + &name), Some(&trail.origin.outcome));
        page.draw(frame, slot.inner(), state, &trail.origin);
        origin::draw_remark(frame, slot, state, self.waiting.is_some(), self.error.as_ref());
    }
}
