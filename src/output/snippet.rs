//! A diagnostic as a compiler would print it, with the line and a caret.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::diagnostic::{Diagnostic, Severity};
use crate::text::human;

/// The message, with the variants that it is about where it does not say so itself.
pub fn headline(diagnostic: &Diagnostic, variants: &[impl AsRef<str>], all_variants: usize) -> String {
    let names = || variants.iter().map(AsRef::as_ref);
    let is_named = names().all(|name| diagnostic.message.contains(name));
    if is_named || variants.len() == all_variants {
        diagnostic.message.clone()
    } else {
        format!("{} (in {})", diagnostic.message, human::some_of(names()))
    }
}

pub fn render(diagnostic: &Diagnostic, headline: &str, colour: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(human::printable(headline)));
    if let Some(at) = &diagnostic.location {
        // Made printable piece by piece, as that changes the length in bytes.
        let [before, within, after] =
            [&at.text[..at.span().start], at.spelling(), &at.text[at.span().end..]].map(human::printable);
        let span = before.len()..before.len() + within.len();
        // A caret past the end of the line needs a character to stand under.
        let filler = if within.is_empty() && after.is_empty() { " " } else { "" };
        let snippet = Snippet::source(format!("{before}{within}{after}{filler}"))
            .line_start(at.line)
            .path(human::printable(&at.file));
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
    }
    if let Some(hint) = &diagnostic.hint {
        group = group.element(Level::HELP.message(human::printable(hint)));
    }
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n"
}
