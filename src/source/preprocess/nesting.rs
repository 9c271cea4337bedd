//! Refuses nesting that would overflow a compiler's stack.
//!
//! The parser gives up long before that, so this counts without it. Where the tokens alone do not
//! tell, it counts too little, since nothing that compiles may be refused.

use super::state::{Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::host::limits;
use crate::source::Token;

/// What is open directly within one bracket.
#[derive(Default)]
struct Level {
    /// The depth of the bracket itself.
    base: usize,
    /// The likes of `if (…)` and `for (…)`.
    statements: usize,
    /// What that count was at each `if` that an `else` may yet follow.
    open_ifs: Vec<usize>,
    /// `?` and `=`, which take all that follows as an operand.
    operators: usize,
    /// Signs and casts before an operand.
    prefixes: usize,
}

impl Level {
    fn within(base: usize) -> Self {
        Self { base, ..Self::default() }
    }

    fn depth(&self) -> usize {
        self.base + self.statements + self.operators + self.prefixes
    }

    /// `text` opens no bracket.
    fn pass(&mut self, text: &str, next: &str) {
        match text {
            "!" | "~" | "-" | "+" | "*" | "&" | "++" | "--" | "sizeof" => self.prefixes += 1,
            ")" if next == "(" => self.prefixes += 1,
            "?" | "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
                self.operators += 1
            }
            "," => self.operators = 0,
            "if" => {
                self.statements += 1;
                self.open_ifs.push(self.statements);
            }
            "for" | "while" | "do" | "switch" => self.statements += 1,
            "else" => (self.statements, self.operators) = (self.open_ifs.pop().unwrap_or(0), 0),
            ";" | "}" if next != "else" => *self = Self::within(self.base),
            _ => self.prefixes = 0,
        }
    }
}

fn first_too_deep(tokens: &[Token], limit: usize) -> Option<Token> {
    if tokens.len() <= limit {
        return None;
    }
    let (mut level, mut outer) = (Level::default(), Vec::new());
    for (at, &token) in tokens.iter().enumerate() {
        let (text, next) = (token.spelling(), tokens.get(at + 1).map_or("", |next| next.spelling()));
        if matches!(text, "(" | "[" | "{") {
            let inner = Level::within(level.depth() + 1);
            outer.push(std::mem::replace(&mut level, inner));
        } else {
            if matches!(text, ")" | "]" | "}") {
                level = outer.pop().unwrap_or_default();
            }
            level.pass(text, next);
        }
        if level.depth() > limit {
            return Some(token);
        }
    }
    None
}

impl Preprocessor<'_> {
    pub fn check_condition_nesting(&self, condition: &[Token]) -> Result<()> {
        self.check_nesting(condition, limits::CONDITION_NESTING, "split the condition into several #if lines")
    }

    pub fn check_code_nesting(&self, live: &[Token]) -> Result<()> {
        self.check_nesting(live, limits::CODE_NESTING, "split it into statements, or use a loop or a table")
    }

    fn check_nesting(&self, tokens: &[Token], limit: usize, fix: &str) -> Result<()> {
        let Some(token) = first_too_deep(tokens, limit) else { return Ok(()) };
        let message = format!("this is nested more than {limit} deep, which would crash the compiler");
        Err(self.refuse(token, Diagnostic::input(message).hint(fix)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::lexer;

    /// How much deeper each repeat of `unit` goes.
    fn levels(unit: &str) -> usize {
        let tokens = lexer::tokens(&format!("{}x;", unit.repeat(20)));
        (0..).find(|&limit| first_too_deep(&tokens, limit).is_none()).unwrap() / 20
    }

    #[test]
    fn only_what_stays_open_counts() {
        for unit in [
            "(",
            "{",
            "a[",
            "- ",
            "(int)",
            "a = ",
            "a < 1 ? b : ",
            "if (a) ",
            "for (;;) ",
            "if (a) b = 1; else ",
            "if (a) { b; } else ",
            "if (a) for (;;) if (b) c; else d; else ",
        ] {
            assert_eq!(levels(unit), 1, "{unit}");
        }
        for unit in [
            "-a * -b + ",
            "(a) + ",
            "(float2)(a, b) - ",
            ".a = -1, ",
            "a ? b : c, ",
            "if (a) b = 1; else c = 2; ",
            "if (a) {} ",
            "do a++; while (b); ",
            "case 1: ",
        ] {
            assert_eq!(levels(unit), 0, "{unit}");
        }
    }
}
