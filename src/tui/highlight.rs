//! Colours OpenCL C and its directives, a line at a time.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, ScopeStack, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder};

/// No pane is wider, and a generated table of numbers must not hold up a frame.
const LONGEST_LINE: usize = 400;
const REMEMBERED_LINES: usize = 4000;

/// Stretches of a line, each with its key in a theme's `[syntax]` table.
pub type Classes = Rc<Vec<(Range<usize>, String)>>;

/// Only a block comment carries over from one line to the next, so lines are coloured on their own
/// and remembered by their text. A save then costs only the lines that it changed.
#[derive(Default)]
pub struct Highlighter {
    syntaxes: OnceCell<SyntaxSet>,
    lines: RefCell<HashMap<String, Classes>>,
}

impl Highlighter {
    pub fn classes(&self, line: &str, starts_in_comment: bool) -> Classes {
        let opener = if starts_in_comment { "/* " } else { "" };
        let text = format!("{opener}{}", &line[..line.floor_char_boundary(LONGEST_LINE)]);
        let mut lines = self.lines.borrow_mut();
        if lines.len() > REMEMBERED_LINES {
            lines.clear();
        }
        let shift = |(range, class): (Range<usize>, String)| {
            (range.start.saturating_sub(opener.len())..range.end.saturating_sub(opener.len()), class)
        };
        lines
            .entry(text)
            .or_insert_with_key(|text| Rc::new(self.parse(text).into_iter().map(shift).collect()))
            .clone()
    }

    fn parse(&self, text: &str) -> Vec<(Range<usize>, String)> {
        let syntaxes = self.syntaxes.get_or_init(|| {
            let mut builder = SyntaxSetBuilder::new();
            builder.add(
                SyntaxDefinition::load_from_str(include_str!("opencl.sublime-syntax"), false, None)
                    .expect("the built-in grammar is valid"),
            );
            builder.build()
        });
        let changes = ParseState::new(&syntaxes.syntaxes()[0]).parse_line(text, syntaxes).unwrap_or_default();
        let mut scopes = ScopeStack::new();
        let classify = |(range, change): (Range<usize>, _)| {
            scopes.apply(change).ok()?;
            match scopes.as_slice() {
                [_, .., innermost] if !range.is_empty() => Some((range, innermost.build_string())),
                _ => None,
            }
        };
        ScopeRangeIterator::new(&changes, text).filter_map(classify).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(line: &str, starts_in_comment: bool) -> String {
        let classes = Highlighter::default().classes(line, starts_in_comment);
        crate::text::human::join(
            classes.iter().map(|(range, class)| format!("{class}<{}>", &line[range.clone()])),
            " ",
        )
    }

    #[test]
    fn code_comments_and_directives_get_their_classes() {
        assert_eq!(
            classes("*/ kernel void k(float4 x2) { barrier(1.5f);", true),
            "comment<*/> keyword<kernel> type<void> function<k> type<float4> builtin<barrier> number<1.5f>"
        );
        assert_eq!(
            classes("//@ let n = 1M // why", false),
            "directive<//@> directive_word<let> directive< n = > number<1M> directive< > comment<// why>"
        );
        assert_eq!(
            classes(r"'\x41' '//' 0x1.8p-3f", false),
            r"string<'\x41'> string<'//'> number<0x1.8p-3f>"
        );
    }
}
