//! Follows the macros of `-D`, to tell where the source undoes one.

use std::collections::HashSet;

use ustr::Ustr;

use super::state::Preprocessor;
use crate::source::Token;
use crate::source::token::{self, Place};
use crate::source::unit::Override;

/// What has happened to one macro of `-D`.
#[derive(Default)]
pub struct Given {
    body: String,
    is_read: bool,
    /// The `#if`s whose conditions have read its value.
    read_by: HashSet<Place>,
    undone: Option<Override>,
    /// Whether the source's own definition, as it stands, has the same body.
    is_repeated: bool,
}

impl Preprocessor<'_> {
    pub fn give(&mut self, name: &str, body: &str) {
        let line = crate::source::lexer::tokens(&format!("{name} {body}"));
        self.define(&line);
        let body = token::spell(line.iter().skip(1).copied());
        self.given.insert(name.into(), Given { body, ..Given::default() });
    }

    /// A `#define` with this `body`, or an `#undef`, has named the macro.
    pub fn note_change(&mut self, name: Token, body: Option<&[Token]>) {
        let Some(given) = self.given.get_mut(&name.text) else { return };
        given.is_repeated = body.is_some_and(|body| token::spell(body.iter().copied()) == given.body);
        if given.undone.is_some() {
            return;
        }
        // As in `#if N > 16`, `#undef N`, `#define N 16`, where the value has had its effect.
        let mut open = self.frames.iter().flat_map(|frame| &frame.branches);
        if open.any(|branch| given.read_by.contains(&branch.opening.place)) {
            self.given.remove(&name.text);
            return;
        }
        given.undone = Some(Override {
            name,
            is_undef: body.is_none(),
            was_read: given.is_read,
            is_used: false,
            changes_value: false,
        });
    }

    /// The macro has been expanded if it `reads_value`, and otherwise a condition has asked for it.
    pub fn note_use(&mut self, name: Ustr, reads_value: bool) {
        self.notes.consulted.insert(name);
        let Some(given) = self.given.get_mut(&name) else { return };
        if let Some(undone) = &mut given.undone {
            undone.is_used = true;
            undone.changes_value |= !given.is_repeated;
        } else if reads_value {
            given.is_read = true;
            given.read_by.extend(self.condition);
        }
    }

    /// `#pragma pop_macro` has put the macro back, so whatever undid it was meant.
    pub fn note_restored(&mut self, name: Ustr) {
        self.given.remove(&name);
    }

    /// Those whose names are used after the source has undone them, in the order of their places.
    pub fn overrides(&self, live: &[Token]) -> Vec<Override> {
        let mut overrides: Vec<Override> = self.given.values().filter_map(|given| given.undone).collect();
        for undone in overrides.iter_mut().filter(|undone| !undone.is_used && !undone.was_read) {
            // After an `#undef`, the name stays as it is.
            undone.is_used = live.iter().any(|token| token.text == undone.name.text);
            undone.changes_value = true;
        }
        overrides.retain(|undone| undone.is_used);
        overrides.sort_by_key(|undone| undone.name.place);
        overrides
    }
}
