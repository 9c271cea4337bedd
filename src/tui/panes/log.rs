//! All the text of a run: `printf` output, guesses, every message, and the build log.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::{frame_pane, placeholder, problems, scrolled, span};
use crate::output::snippet;
use crate::tui::action::Pane;
use crate::tui::state::State;

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let inner = frame_pane(frame, area, state, Pane::Output, "", None);
    let (variant, theme) = (state.variant(), &state.theme);
    let heading = |text: String| Line::from(span(format!(" {text}"), theme.accent));
    let plain =
        |text: &str| Line::from(span(format!("   {}", &text[..text.floor_char_boundary(600)]), Style::new()));
    let stale = state.staleness(state.shown()).map(|stale| format!(" [{stale}]")).unwrap_or_default();

    // There may be a megabyte of it, so only the lines in view are styled.
    let printf: Vec<&str> = variant.map(|variant| variant.printf.lines().collect()).unwrap_or_default();
    let top: Vec<Line> = variant
        .filter(|_| !printf.is_empty())
        .map(|variant| heading(format!("printf of {}{stale}", variant.name)))
        .into_iter()
        .collect();
    let mut rest = Vec::new();
    if let Some(plan) =
        variant.and_then(|variant| variant.plan.as_ref()).filter(|plan| !plan.guesses.is_empty())
    {
        rest.push(heading(format!("guessed; w writes these into the file{stale}")));
        rest.extend(plan.guesses.iter().map(|guess| plain(&guess.text)));
    }
    if !state.settings.overrides.is_empty() {
        rest.push(heading("overrides; u undoes the last".into()));
        rest.extend(state.settings.overrides.iter().map(|line| plain(line)));
    }
    let all = state.problems();
    rest.extend(all.first().map(|_| heading("messages".into())));
    rest.extend(all.iter().take(100).flat_map(|(problem, variants)| {
        problems::wrapped(
            state,
            problem,
            &snippet::headline(problem, variants, state.latest.variants.len()),
            inner.width,
        )
    }));
    let latest = state
        .latest
        .variants
        .iter()
        .find(|latest| variant.is_some_and(|variant| variant.name == latest.name))
        .or(state.latest.variants.first());
    if let Some((program, compiled)) = latest.and_then(|latest| latest.build.as_ref()) {
        let log = compiled.log(program);
        rest.push(heading(format!("build log  {}", program.options)));
        rest.extend(if log.is_empty() {
            vec![Line::from(span("   (empty)", theme.dim))]
        } else {
            log.lines().map(plain).collect()
        });
    }
    let len = top.len() + printf.len() + rest.len();
    if len == 0 {
        return placeholder(frame, inner, state, "Nothing has been built yet.");
    }
    let (rows, across) = scrolled(state, Pane::Output, len, inner);
    let line = |at: usize| {
        top.get(at)
            .cloned()
            .or_else(|| printf.get(at - top.len()).map(|text| plain(text)))
            .unwrap_or_else(|| rest[at - top.len() - printf.len()].clone())
    };
    frame.render_widget(Paragraph::new(rows.map(line).collect::<Vec<_>>()).scroll((0, across)), inner);
}
