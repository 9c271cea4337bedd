//! What is drawn over the panes: the help, the device picker and prompts.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Paragraph};
use tui_input::Input;

use super::{problems, span};
use crate::diagnostic::Diagnostic;
use crate::output::{devices, phrases};
use crate::tui::action::KEYS;
use crate::tui::state::{Overlay, Question, State};

pub fn draw(frame: &mut Frame, state: &State) {
    match &state.overlay {
        Some(Overlay::Help) => help(frame, state),
        Some(Overlay::Devices(selected)) => device_picker(frame, state, *selected),
        Some(Overlay::Prompt { question, input, error }) => {
            prompt(frame, state, *question, input, error.as_ref())
        }
        None => {}
    }
}

fn boxed(frame: &mut Frame, area: Rect, state: &State, title: &str) -> Rect {
    let block = Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(state.theme.accent)
        .style(state.theme.text)
        .title(format!(" {title} "));
    frame.render_widget(Clear, area);
    frame.render_widget(&block, area);
    block.inner(area)
}

fn centred(frame: &Frame, height: usize) -> Rect {
    frame.area().centered(Constraint::Length(80), Constraint::Length(height as u16 + 2))
}

fn help(frame: &mut Frame, state: &State) {
    let columns: Vec<Vec<Line>> = KEYS
        .chunks(2)
        .map(|groups| {
            let lines = groups.iter().flat_map(|(title, keys)| {
                let keys = keys.iter().map(|(keys, _, what)| {
                    Line::from(vec![
                        span(format!(" {keys:>9}  "), state.theme.accent),
                        span(what, Style::new()),
                    ])
                });
                [Line::default(), Line::from(span(format!(" {title}"), state.theme.text.bold()))]
                    .into_iter()
                    .chain(keys)
            });
            lines.skip(1).collect()
        })
        .collect();
    let inner = boxed(frame, centred(frame, columns[0].len()), state, "Keys");
    for (lines, &area) in
        columns.into_iter().zip(Layout::horizontal([Constraint::Fill(1); 2]).split(inner).iter())
    {
        frame.render_widget(Paragraph::new(lines), area);
    }
}

fn device_picker(frame: &mut Frame, state: &State, selected: usize) {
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
    for (label, text) in installed.get(selected).map(|device| devices::facts(device)).unwrap_or_default() {
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        lines.extend(labels.zip(textwrap::wrap(&text, 63)).map(|(label, text)| {
            Line::from(vec![span(format!("  {label:<11} "), state.theme.dim), span(text, Style::new())])
        }));
    }
    let inner = boxed(
        frame,
        centred(frame, lines.len().max(installed.len() + 12)),
        state,
        "Device: enter switches, esc closes",
    );
    frame.render_widget(Paragraph::new(lines), inner);
}

fn prompt(frame: &mut Frame, state: &State, question: Question, input: &Input, error: Option<&Diagnostic>) {
    let title = match question {
        Question::Directive => "Directive, such as `global 4K` or `arg x[n] = iota`",
        Question::Index => "Go to an index, or to row, column",
        Question::BufferFile => "Save the buffer as .npy, .csv or .png",
        Question::ReportFile => "Save a report as .html, .md or .csv",
    };
    let screen = frame.area();
    let scroll = input.visual_scroll(usize::from(screen.width).saturating_sub(6));
    let mut lines = vec![Line::from(span(format!(" {}", input.value()), Style::new()))];
    if let Some(error) = error {
        lines.extend(
            error
                .location
                .as_ref()
                .map(|at| Line::from(span(format!("{:1$}^", "", at.column().min(1000)), state.theme.bad))),
        );
        lines.extend(problems::wrapped(
            state,
            &Diagnostic { location: None, ..error.clone() },
            &error.message,
            screen.width - 2,
        ));
    }
    let height = (lines.len() as u16 + 2).min(screen.height);
    let inner = boxed(frame, Rect { y: screen.bottom() - height, height, ..screen }, state, title);
    frame.render_widget(
        Paragraph::new(lines).scroll((0, if error.is_some() { 0 } else { scroll as u16 })),
        inner,
    );
    frame.set_cursor_position((inner.x + 1 + (input.visual_cursor() - scroll) as u16, inner.y));
}
