//! `#if` and its like.

use ustr::Ustr;

use super::frame::{Branch, Directive, Guarding};
use super::state::{INCLUDE_LEVEL, Item, Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::source::code::HeaderName;
use crate::source::{Token, syntax, token};

/// Operators of a condition that look like macros, and count as defined.
const QUESTIONS: [&str; 5] =
    ["__has_include", "__has_builtin", "__has_attribute", "__has_feature", "__has_extension"];

/// The name of `#ifndef NAME`, `#if !defined NAME` or `#if !defined(NAME)`.
fn lacking_name(line: &[Token]) -> Option<Ustr> {
    match line.iter().map(|token| token.spelling()).collect::<Vec<_>>()[..] {
        ["ifndef", name] | ["if", "!", "defined", name] | ["if", "!", "defined", "(", name, ")"] => {
            Some(name.into())
        }
        _ => None,
    }
}

impl Preprocessor<'_> {
    pub fn open_condition(&mut self, directive: &Directive) -> Result<()> {
        let (frame, lacking) = (self.frame(), lacking_name(&directive.tokens));
        if frame.guarding == Guarding::NothingYet {
            frame.guarding = lacking.map_or(Guarding::No, Guarding::Inside);
        }
        let is_reached = frame.is_live();
        let is_live = match lacking.filter(|&name| frame.defines_next(name)) {
            Some(name) => is_reached && self.needs_default(name),
            None => is_reached && self.holds(directive, directive.hash)?,
        };
        self.frame().branches.push(Branch {
            opening: directive.hash,
            is_live,
            is_settled: is_live || !is_reached,
        });
        Ok(())
    }

    pub fn next_branch(&mut self, directive: &Directive) -> Result<()> {
        let Some(Branch { opening, is_settled, .. }) = self.end_branch(directive)? else { return Ok(()) };
        let is_live = !is_settled && (directive.tokens[0].is("else") || self.holds(directive, opening)?);
        let frame = self.frame();
        if frame.branches.is_empty() {
            frame.guarding = Guarding::No;
        }
        frame.branches.push(Branch { opening, is_live, is_settled: is_settled || is_live });
        Ok(())
    }

    pub fn close_condition(&mut self, directive: &Directive) -> Result<()> {
        self.end_branch(directive)?;
        let frame = self.frame();
        if let (Guarding::Inside(name), true) = (frame.guarding, frame.branches.is_empty()) {
            frame.guarding = Guarding::Closed(name);
        }
        Ok(())
    }

    fn end_branch(&mut self, directive: &Directive) -> Result<Option<Branch>> {
        let branch = self.frame().branches.pop();
        self.notes.errors += usize::from(branch.is_none());
        if branch.is_some() || self.frames.len() == 1 {
            return Ok(branch);
        }
        // Once pasted in, it would belong to an `#if` of the includer.
        let message = format!("#{} without #if", directive.tokens[0].text);
        Err(self.refuse(directive.hash, Diagnostic::kernel(message).hint("open it in the same file")))
    }

    fn has_macro(&mut self, name: Ustr) -> bool {
        self.note_use(name, false);
        self.macros.contains_key(&name) || QUESTIONS.contains(&name.as_str())
    }

    /// A guard or a default is no switch for the host to set, and so no assumption.
    fn needs_default(&mut self, name: Ustr) -> bool {
        let is_needed = !self.has_macro(name);
        if is_needed {
            self.notes.defaults.push(name);
        }
        is_needed
    }

    fn is_defined(&mut self, name: Ustr) -> bool {
        let is_defined = self.has_macro(name);
        if !is_defined {
            self.assume(name, None);
        }
        is_defined
    }

    /// `opening` is the `#` of the `#if`, also for an `#elif`.
    fn holds(&mut self, directive: &Directive, opening: Token) -> Result<bool> {
        let (word, operands) = (directive.tokens[0].spelling(), &directive.tokens[1..]);
        if word.ends_with("def") {
            return Ok(
                operands.first().is_some_and(|name| self.is_defined(name.text)) != word.ends_with("ndef")
            );
        }
        let mut needs_answer = false;
        let items = operands.iter().copied().map(Item::from).collect();
        self.condition = Some(opening.place);
        let expanded = self.reading(items, |this| this.answered(&mut needs_answer))?;
        self.condition = None;
        self.check_condition_nesting(&expanded)?;
        let numbers: Vec<Token> = (0..expanded.len()).map(|at| self.as_number(&expanded, at)).collect();
        let holds = syntax::condition(&numbers);
        self.notes.errors += usize::from(holds.is_none());
        // The compiler does not look for headers where clplay does, nor see them nested.
        if let (true, Some(holds)) = (needs_answer, holds) {
            self.frame().answers.push((directive.operands_start..directive.span.end, holds));
        }
        Ok(holds == Some(true))
    }

    /// Expands a condition, with a number for each `defined` and each of the `QUESTIONS`.
    fn answered(&mut self, needs_answer: &mut bool) -> Result<Vec<Token>> {
        let mut tokens = Vec::new();
        while let Some(Item { token, .. }) = self.next_expanded()? {
            if token.is("defined") {
                let name = if self.is_bracket_next() {
                    self.operand(token)?.pop()
                } else {
                    self.next_unexpanded()?.map(|(name, _)| name.token)
                };
                tokens.push(token.respelled(if name.is_some_and(|name| self.is_defined(name.text)) {
                    "1"
                } else {
                    "0"
                }));
            } else if token.is("__has_include") && self.is_bracket_next() {
                *needs_answer = true;
                self.notes.chooses_headers = true;
                let operand = self.operand(token)?;
                tokens.push(token.respelled(if self.has_header(&operand, token)? { "1" } else { "0" }));
            } else if token.is(INCLUDE_LEVEL) {
                *needs_answer = true;
                self.notes.chooses_headers = true;
                tokens.push(token.respelled(&(self.frames.len() - 1).to_string()));
            } else if QUESTIONS.contains(&token.spelling()) && self.is_bracket_next() {
                let question =
                    format!("{}({})", token.text, token::spell(self.operand(token)?)).as_str().into();
                self.assume(question, None);
                tokens.push(
                    token.respelled(self.predefined.get(&question).and_then(Option::as_deref).unwrap_or("0")),
                );
            } else {
                tokens.push(token);
            }
        }
        Ok(tokens)
    }

    /// What stands in the bracket after an operator.
    fn operand(&mut self, operator: Token) -> Result<Vec<Token>> {
        Ok(self.arguments(operator, 1, true)?.concat().iter().map(|item| item.token).collect())
    }

    fn has_header(&mut self, operand: &[Token], at: Token) -> Result<bool> {
        let name = self.header_name(operand)?;
        let Some(header) = HeaderName::of(&name) else { return Ok(false) };
        let includer = self.frame().file.clone();
        let found = self.headers.find(header, &includer);
        Ok(found.map_err(|error| self.refuse(at, error))?.is_some())
    }

    /// A name that is left counts as 0.
    fn as_number(&mut self, tokens: &[Token], at: usize) -> Token {
        let token = tokens[at];
        if !token.is_name() || token.is("true") {
            return token;
        }
        let value = match tokens[at + 1..] {
            [equals, value, ..] if equals.is("==") || equals.is("!=") => Some(value.text),
            _ => None,
        };
        if !self.has_macro(token.text) {
            self.assume(token.text, value);
        }
        token.respelled("0")
    }
}
