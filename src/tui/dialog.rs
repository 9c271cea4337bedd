//! Keys while a prompt, the device picker or the help is open.

use std::path::PathBuf;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::backend::crossterm::EventHandler;

use super::action::Action;
use super::buffers;
use super::control::{Effect, moved};
use super::state::{Message, Overlay, Question, State};
use crate::device::supervisor::Choice;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::formats;
use crate::files::{self, Existing};
use crate::output;

/// The overlay has been taken out of the state, and is put back if it stays open.
pub fn answer(
    state: &mut State,
    overlay: Overlay,
    key: KeyEvent,
    action: Option<Action>,
) -> Result<Option<Effect>> {
    let is_interrupt = key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
    match (overlay, key.code, action) {
        _ if is_interrupt => return Ok(Some(Effect::Quit)),
        (_, KeyCode::Esc, _)
        | (Overlay::Help, ..)
        | (Overlay::Devices(_), _, Some(Action::Quit | Action::Device)) => {}
        (Overlay::Devices(index), KeyCode::Enter, _) => {
            let (device, label) = state
                .latest
                .installed
                .get(index)
                .map_or(("all".to_owned(), "all devices".to_owned()), |device| {
                    (device.index.to_string(), device.name.clone())
                });
            state.settings.choice = Choice { platform: None, device: Some(device) };
            return Ok(Some(state.apply(&label)));
        }
        (Overlay::Devices(index), _, action) => {
            let choices = state.latest.installed.len() + usize::from(state.latest.installed.len() > 1);
            state.overlay = Some(Overlay::Devices(if let Some(Action::Move(motion)) = action {
                moved(index, motion, choices, 5)
            } else {
                index
            }));
        }
        (Overlay::Prompt { input, .. }, KeyCode::Enter, _) if input.value().trim().is_empty() => {}
        (Overlay::Prompt { question, input, .. }, KeyCode::Enter, _) => {
            match submit(state, question, input.value().trim()) {
                Ok(effect) => return Ok(effect),
                Err(error) => state.overlay = Some(Overlay::Prompt { question, input, error: Some(error) }),
            }
        }
        (Overlay::Prompt { question: Question::Directive, input, .. }, KeyCode::Up, _) => {
            let current =
                state.typed.iter().rposition(|line| line == input.value()).unwrap_or(state.typed.len());
            state.ask(
                Question::Directive,
                state.typed.get(current.saturating_sub(1)).cloned().unwrap_or_default(),
            );
        }
        (Overlay::Prompt { question, mut input, .. }, ..) => {
            input.handle_event(&Event::Key(key));
            state.overlay = Some(Overlay::Prompt { question, input, error: None });
        }
    }
    Ok(None)
}

fn submit(state: &mut State, question: Question, answer: &str) -> Result<Option<Effect>> {
    let path = PathBuf::from(answer);
    if matches!(question, Question::BufferFile | Question::ReportFile) && path.exists() {
        return Err(Diagnostic::input(format!("{answer} already exists")).hint("choose another name"));
    }
    let saved = move |result: Result<()>, path: PathBuf| {
        Message::Finished(Some(
            result.map_or_else(|error| error, |()| Diagnostic::note(format!("wrote {}", path.display()))),
        ))
    };
    match question {
        Question::Directive => {
            let effect = state.add_overrides(&[answer.to_owned()])?;
            state.typed.retain(|line| line != answer);
            state.typed.push(answer.to_owned());
            Ok(effect)
        }
        Question::Index => buffers::go_to(state, answer).map(|()| None),
        Question::BufferFile => {
            let array = buffers::Subject::of(state)
                .ok_or_else(|| Diagnostic::note("there is no buffer to save"))?
                .array
                .clone();
            Ok(Some(Effect::Spawn(Box::new(move || {
                saved(
                    files::write_file(&path, Existing::Keep, |out| formats::write(&path, &array, out)),
                    path,
                )
            }))))
        }
        Question::ReportFile => {
            let outcome = state.shown().clone();
            output::file::check(&path)?;
            Ok(Some(Effect::Spawn(Box::new(move || saved(output::file::save(&outcome, &path), path)))))
        }
    }
}
