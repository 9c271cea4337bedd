//! Decides who gets a key or a click: an overlay, a pane, or the app itself.

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::App;
use crate::diagnostic::Result;
use crate::tui::actions::{ACTIONS, Action};
use crate::tui::bars::tabs;
use crate::tui::keys::{self, Key, MOTIONS, Motion};
use crate::tui::layout::PaneId;
use crate::tui::message::Effect;
use crate::tui::overlay::{DevicePicker, Overlay, Prompt, Question};

impl App {
    pub fn handle(&mut self, event: Event, screen: Rect) {
        match event {
            Event::Key(event) if event.kind != KeyEventKind::Release => {
                self.notice = None;
                if let Some(overlay) = self.overlay.take() {
                    // An answer may open the next prompt, so one that closes leaves the field alone.
                    if let Some(open) = self.press_in_overlay(overlay, event, screen) {
                        self.overlay = Some(open);
                    }
                } else if let Some(key) = Key::of(event)
                    && let Err(error) = self.press(key, screen)
                {
                    self.notice = Some(error);
                }
            }
            Event::Mouse(mouse) if self.overlay.is_none() => {
                self.drag_foot(mouse, screen);
                self.point(mouse, screen);
            }
            _ => {}
        }
    }

    fn press(&mut self, key: Key, screen: Rect) -> Result<()> {
        let (focus, count) = (self.panes.focus(), self.panes.all.len());
        let takes_key =
            |pane: PaneId| self.panes.all[pane].help().iter().any(|line| line.keys.contains(&key));
        if self.panes.focus_takes(key) {
            self.press_in_pane(focus, key, screen)?;
        } else if let Some(action) = self.course_action(key) {
            self.act_in_course(action, screen)?;
        } else if let Some(motion) = keys::action(MOTIONS, key) {
            self.navigate(focus, motion, screen);
        } else if let Some(action) = keys::action(ACTIONS, key) {
            self.act(action)?;
        } else if let Some(pane) = tabs::pane_of(key).filter(|&pane| pane < count) {
            self.panes.show(pane);
        } else if let Some(pane) = (0..count).find(|&pane| takes_key(pane)) {
            self.press_in_pane(pane, key, screen)?;
        }
        Ok(())
    }

    fn press_in_pane(&mut self, pane: PaneId, key: Key, screen: Rect) -> Result<()> {
        let slot = self.slot(pane, &self.areas(screen));
        let requests = self.panes.all[pane].press(key, slot, &self.state)?;
        self.grant(pane, requests);
        Ok(())
    }

    fn navigate(&mut self, pane: PaneId, motion: Motion, screen: Rect) {
        let slot = self.slot(pane, &self.areas(screen));
        let requests = self.panes.all[pane].navigate(motion, slot, &self.state);
        self.grant(pane, requests);
    }

    fn drag_foot(&mut self, mouse: MouseEvent, screen: Rect) {
        let (MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left)) = mouse.kind
        else {
            return;
        };
        let areas = self.areas(screen);
        for &(pane, _) in &areas.panes {
            let slot = self.slot(pane, &areas);
            if slot.foot().contains(Position::new(mouse.column, mouse.row)) {
                self.panes.all[pane].drag_foot(mouse.column - slot.foot().x, slot, &self.state);
            }
        }
    }

    fn point(&mut self, mouse: MouseEvent, screen: Rect) {
        let direction = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => None,
            MouseEventKind::ScrollUp => Some(-1),
            MouseEventKind::ScrollDown => Some(1),
            _ => return,
        };
        let (areas, position) = (self.areas(screen), Position::new(mouse.column, mouse.row));
        let tab = tabs::arrange(&self.panes, &self.state, areas.tabs)
            .iter()
            .position(|(_, area)| area.contains(position));
        let under = areas.panes.iter().find(|(_, area)| area.contains(position)).map(|(pane, _)| *pane);
        match (direction, tab, under) {
            (None, Some(pane), _) => self.panes.show(pane),
            (None, _, Some(pane)) => {
                let slot = self.slot(pane, &areas);
                self.panes.show(pane);
                if slot.inner().contains(position) {
                    let requests = self.panes.all[pane].click(position, slot, &self.state);
                    self.grant(pane, requests);
                }
            }
            (Some(direction), _, Some(pane)) => {
                self.navigate(pane, Motion::Rows(direction * self.panes.all[pane].wheel_rows()), screen);
            }
            _ => {}
        }
    }

    /// Gives the overlay back if it stays open.
    fn press_in_overlay(&mut self, overlay: Overlay, event: KeyEvent, screen: Rect) -> Option<Overlay> {
        match (overlay, Key::of(event)) {
            (_, Some(Key::Ctrl('c'))) => {
                self.effects.push(Effect::Quit);
                None
            }
            (_, Some(Key::Esc)) => None,
            (Overlay::Help(mut help), key) => {
                help.press(key, &self.state, screen).then_some(Overlay::Help(help))
            }
            (Overlay::Devices(picker), Some(key)) => self.press_in_picker(picker, key).map(Overlay::Devices),
            (Overlay::Course(page), Some(key)) => {
                let pressed = self
                    .press_in_page(page, key, screen)
                    .and_then(|unused| unused.map_or(Ok(()), |key| self.press(key, screen)));
                self.notice = pressed.err().or(self.notice.take());
                None
            }
            (open @ (Overlay::Devices(_) | Overlay::Course(_)), None) => Some(open),
            (Overlay::Prompt(prompt), _) => self.press_in_prompt(prompt, event).map(Overlay::Prompt),
        }
    }

    fn press_in_picker(&mut self, mut picker: DevicePicker, key: Key) -> Option<DevicePicker> {
        if key == Key::Enter {
            let (choice, label) = picker.choice(&self.state);
            self.state.settings.choice = choice;
            self.apply_settings(&label);
            return None;
        }
        if let Some(motion) = keys::action(MOTIONS, key) {
            picker.navigate(motion, &self.state);
        }
        let closes = matches!(keys::action(ACTIONS, key), Some(Action::Leave | Action::Device));
        (!closes).then_some(picker)
    }

    fn press_in_prompt(&mut self, mut prompt: Prompt, event: KeyEvent) -> Option<Prompt> {
        match Key::of(event) {
            Some(Key::Enter) if prompt.text().trim().is_empty() => return None,
            Some(Key::Enter) => match self.submit(prompt.question, prompt.text().trim()) {
                Ok(()) => return None,
                Err(error) => prompt.error = Some(error),
            },
            Some(Key::Up) if prompt.question == Question::Directive => {
                let current =
                    self.typed.iter().rposition(|line| line == prompt.text()).unwrap_or(self.typed.len());
                prompt.set_text(self.typed.get(current.saturating_sub(1)).cloned().unwrap_or_default());
            }
            _ => prompt.edit(event),
        }
        Some(prompt)
    }

    fn submit(&mut self, question: Question, answer: &str) -> Result<()> {
        match question {
            Question::Directive => {
                self.add_overrides(&[answer.to_owned()])?;
                self.typed.retain(|line| line != answer);
                self.typed.push(answer.to_owned());
            }
            Question::ReportFile => self.save_report(answer)?,
            Question::OfPane(pane) => {
                let requests = self.panes.all[pane].answer(answer, &self.state)?;
                self.grant(pane, requests);
            }
        }
        Ok(())
    }
}
