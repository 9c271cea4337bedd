//! Chooses the device.

use ratatui::Frame;
use ratatui::style::Style;
use ratatui::text::Line;

use super::frame::{boxed, centred};
use crate::device::Choice;
use crate::output::{devices, phrases};
use crate::tui::clip::draw_text;
use crate::tui::keys::Motion;
use crate::tui::state::State;
use crate::tui::widgets::span;

/// After the installed devices, if there are several, comes a row for all of them.
pub struct DevicePicker {
    selected: usize,
}

impl DevicePicker {
    pub fn new(state: &State) -> Self {
        Self { selected: state.latest.devices.first().map_or(0, |device| device.index) }
    }

    pub fn navigate(&mut self, motion: Motion, state: &State) {
        let devices = state.latest.installed.len();
        self.selected = motion.apply(self.selected, devices + usize::from(devices > 1), 5);
    }

    /// The choice, and its name for the history.
    pub fn choice(&self, state: &State) -> (Choice, String) {
        let (device, label) = match state.latest.installed.get(self.selected) {
            Some(device) => (device.index.to_string(), device.name.clone()),
            None => ("all".to_owned(), "all devices".to_owned()),
        };
        (Choice { platform: None, device: Some(device) }, label)
    }

    pub fn draw(&self, frame: &mut Frame, state: &State) {
        let selected = self.selected;
        let installed = &state.latest.installed;
        let names = installed
            .iter()
            .map(|device| format!("{} {}", device.index, phrases::device(device)))
            .chain((installed.len() > 1).then(|| "all: compare the devices".to_owned()));
        let row = |(at, name): (usize, String)| {
            if at == selected {
                Line::from(span(format!("▸ {name}"), state.theme.selection))
            } else {
                Line::from(span(format!("  {name}"), Style::new()))
            }
        };
        let mut lines: Vec<Line> = names.enumerate().map(row).collect();
        lines.push(Line::from(span(
            if installed.is_empty() { " No device has been found." } else { "" },
            state.theme.dim,
        )));
        for (label, text) in installed.get(selected).map(|device| devices::facts(device)).unwrap_or_default()
        {
            let labels = [label].into_iter().chain(std::iter::repeat(""));
            lines.extend(labels.zip(textwrap::wrap(&text, 63)).map(|(label, text)| {
                Line::from(vec![span(format!("  {label:<11} "), state.theme.dim), span(text, Style::new())])
            }));
        }
        let inner = boxed(
            frame,
            centred(frame.area(), lines.len().max(installed.len() + 12)),
            state,
            "Device: enter switches, esc closes",
        );
        draw_text(frame, inner, lines);
    }
}
