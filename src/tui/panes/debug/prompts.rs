//! What the debugger asks the user to type, and what the answers do.

use super::navigator::Navigator;
use crate::diagnostic::{Diagnostic, Result};
use crate::results::debug::Item;
use crate::text::human;
use crate::tui::subject::Goal;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Prompt {
    #[default]
    Expression,
    Line,
    Item,
    Group,
    Launch,
}

/// Takes `3`, `2, 1` or `(2, 1)`.
fn numbers(text: &str) -> Result<Vec<usize>> {
    let number = |part: &str| {
        let error =
            || Diagnostic::input(format!("`{}` is no whole number", part.trim())).hint("write 3, or 2, 1");
        part.trim().parse().map_err(|_| error())
    };
    text.trim_matches(['(', ')']).split(',').map(number).collect()
}

/// An id within `sizes`, whose missing numbers are 0.
fn id(text: &str, sizes: &[usize], noun: &str) -> Result<Vec<usize>> {
    let mut id = numbers(text)?;
    if id.len() > sizes.len() || id.iter().zip(sizes).any(|(own, size)| own >= size) {
        let last: Vec<_> = sizes.iter().map(|size| size - 1).collect();
        let error = Diagnostic::input(format!("there is no {noun} {}", human::id(&id)));
        return Err(error.hint(format!("the last is {}", human::id(&last))));
    }
    id.resize(sizes.len(), 0);
    Ok(id)
}

fn one_of(text: &str, count: usize, noun: &str) -> Result<usize> {
    let error = || {
        Diagnostic::input(format!("there is no {noun} `{text}`")).hint(format!("choose from 1 to {count}"))
    };
    text.parse().ok().filter(|number| (1..=count).contains(number)).ok_or_else(error)
}

impl Prompt {
    pub fn title(self) -> &'static str {
        match self {
            Self::Expression => "Show an OpenCL C expression, such as `tile[y][x] + 1`",
            Self::Line => "Run to the line",
            Self::Item => "Go to the work-item with the global id, such as `17` or `3, 4`",
            Self::Group => "Go to the work-group, such as `2` or `2, 0`",
            Self::Launch => "Go to the launch, counted from 1",
        }
    }

    pub fn answer(self, text: &str, navigator: &mut Navigator) -> Result<()> {
        let place = navigator.place.as_mut().ok_or_else(|| Diagnostic::note("there is no replay yet"))?;
        let launch = place.timeline.launch.clone();
        match self {
            Self::Expression if navigator.focus.expressions.iter().any(|own| own == text) => {}
            Self::Expression => navigator.focus.expressions.push(text.to_owned()),
            Self::Line => {
                let file = place.at().file.clone();
                let lines = place.origin.file(&file).map_or(0, |file| file.text.lines().count());
                navigator.make_for(Goal::Line(file, one_of(text, lines, "line")?));
            }
            Self::Item => {
                // Global ids begin at the launch's offset.
                let Item { global_id, local_id, group_id } = &place.timeline.items[0];
                let offset = |at: usize| global_id[at] - local_id[at] - group_id[at] * launch.local[at];
                let ends: Vec<_> =
                    launch.global.iter().enumerate().map(|(at, size)| offset(at) + size).collect();
                let id = id(text, &ends, "work-item")?;
                let group = |at: usize| id[at].saturating_sub(offset(at)) / launch.local[at];
                navigator.focus.group = (0..id.len()).map(group).collect();
                navigator.global_id = Some(id);
            }
            Self::Group => navigator.focus.group = id(text, &launch.groups(), "work-group")?,
            Self::Launch => navigator.focus.launch = Some(one_of(text, launch.of, "launch")? - 1),
        }
        Ok(())
    }
}
