//! Tells the head of a kernel from prose that says "kernel".

use super::lexer::{Kind, Lexer, Token};
use super::literal::Language;

const KEYWORDS: [&str; 5] = ["kernel", "__kernel", "KERNEL", "kernel_exec", "__kernel_exec"];
const QUALIFIERS: [&str; 5] = ["static", "inline", "extern", "__attribute__", "__attribute"];

/// Whether the text has a kernel's head, or as much of one as there is before the text ends.
pub fn starts_in(text: &str) -> bool {
    heads(text).next().is_some()
}

/// A quick test of a C file. One with a kernel outside any literal or macro's argument is itself OpenCL C.
pub fn may_be_quoted_in(text: &str) -> bool {
    let mut in_macro = false;
    for call in heads(text) {
        if call.is_none() {
            return false;
        }
        in_macro = true;
    }
    // A splice or the literal's end can cut the keyword.
    let has_keyword = |token: Token| token.text.contains("ker") || token.text.contains("KER");
    in_macro || Lexer::new(text, Language::C).any(|token| token.kind == Kind::Literal && has_keyword(token))
}

/// For each kernel's head, the token before the parenthesis that it is in.
pub fn heads(text: &str) -> impl Iterator<Item = Option<Token<'_>>> {
    let mut lexer = Lexer::new(text, Language::C);
    let mut calls = Vec::new();
    let mut previous = Token { kind: Kind::LineEnd, start: 0, text: "" };
    std::iter::from_fn(move || {
        loop {
            let token = lexer.next()?;
            let before = std::mem::replace(&mut previous, token);
            match token.text {
                "(" => calls.push(before),
                ")" => _ = calls.pop(),
                word if KEYWORDS.contains(&word) => {
                    let on_same_line = !text[before.end()..token.start].contains('\n');
                    let in_prose = on_same_line && is_prose(before) && !lexer.in_directive();
                    if !in_prose && is_rest_of_head(lexer.clone(), before.text == "void") {
                        return Some(calls.last().copied());
                    }
                }
                _ => {}
            }
        }
    })
}

fn is_prose(token: Token) -> bool {
    let is_word = token.kind == Kind::Name && !token.looks_like_macro();
    token.text == "`" || is_word && token.text != "void" && !QUALIFIERS.contains(&token.text)
}

/// Reads what follows the keyword. It stops at the next keyword, so nothing is read more than twice.
fn is_rest_of_head(mut lexer: Lexer, void_came_first: bool) -> bool {
    let in_own_directive = lexer.in_directive();
    let mut has_void = void_came_first;
    let mut name_end = None;
    let mut depth = 0_usize;
    while let Some(token) = lexer.next() {
        let in_other_directive = lexer.in_directive() && !in_own_directive;
        match token.text {
            _ if in_own_directive && token.kind == Kind::LineEnd => return false,
            word if KEYWORDS.contains(&word) && !has_void => return false,
            word if KEYWORDS.contains(&word) => return lexer.next().is_some_and(|next| next.text == "("),
            _ if in_other_directive || matches!(token.kind, Kind::LineComment | Kind::LineEnd) => {}
            "(" if has_void => return name_end.is_some() || !void_came_first,
            "(" => depth += 1,
            ")" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            "void" => has_void = true,
            "\\n" | "\\t" => {}
            word if !has_void && (token.looks_like_macro() || QUALIFIERS.contains(&word)) => {}
            _ if !has_void => return false,
            ";" | "," | ")" | "=" => return false,
            // A template can spell the name with several tokens, but not with several words.
            _ if is_prose(token) && name_end.is_some_and(|(end, word)| word && end < token.start) => {
                return false;
            }
            _ => name_end = Some((token.end(), is_prose(token))),
        }
    }
    has_void && !void_came_first
}
