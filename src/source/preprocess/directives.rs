//! Reads the files, and carries out their directives.

use super::frame::{Directive, Guarding};
use super::state::{Guard, Item, Preprocessor, Result};
use crate::source::{Token, lexer};

impl Preprocessor<'_> {
    /// The next live token that is no part of a directive.
    pub fn next_in_files(&mut self) -> Result<Option<Token>> {
        while let Some(frame) = self.frames.last_mut() {
            match frame.next() {
                Some(hash) if hash.leads && hash.is("#") => {
                    let directive = frame.directive(hash);
                    self.carry_out(&directive)?;
                }
                Some(token) => return Ok(Some(Token { spaced: token.spaced || token.leads, ..token })),
                None => self.leave()?,
            }
        }
        Ok(None)
    }

    fn carry_out(&mut self, directive: &Directive) -> Result<()> {
        let [word, rest @ ..] = &directive.tokens[..] else { return Ok(()) };
        match word.spelling() {
            "if" | "ifdef" | "ifndef" => return self.open_condition(directive),
            "elif" | "elifdef" | "elifndef" | "else" => return self.next_branch(directive),
            "endif" => return self.close_condition(directive),
            _ => {}
        }
        let frame = self.frame();
        if frame.guarding == Guarding::NothingYet {
            frame.guarding = Guarding::No;
        }
        if !frame.is_live() {
            self.notes.chooses_headers |= word.is("include");
            return Ok(());
        }
        match word.spelling() {
            "define" => self.define(rest),
            "undef" => {
                if let Some(&name) = rest.first() {
                    self.note_change(name, None);
                    self.macros.remove(&name.text);
                }
            }
            "include" | "include_next" => self.include(directive)?,
            "line" => self.renumber(directive, rest)?,
            number if number.starts_with(|c: char| c.is_ascii_digit()) => {
                self.renumber(directive, &directive.tokens)?
            }
            "pragma" => {
                // The compiler takes all the text for its main file, and would warn of this one there.
                if matches!(rest, [once] if once.is("once")) {
                    self.cut(directive);
                }
                self.pragma(rest);
            }
            "error" => {
                self.notes.errors += 1;
                self.notes.stated_errors += 1;
            }
            "warning" | "ident" => {}
            _ => self.notes.errors += 1,
        }
        Ok(())
    }

    /// Messages go to the lines that the file really has, so the compiler sees no `#line` of the user's.
    fn renumber(&mut self, directive: &Directive, operands: &[Token]) -> Result<()> {
        let operands = self.expand_alone(operands.iter().copied().map(Item::from).collect())?;
        let Some(line) = operands.first().and_then(|number| number.token.spelling().parse::<u32>().ok())
        else {
            self.notes.errors += 1;
            return Ok(());
        };
        self.cut(directive);
        self.frame().renumber(line as usize);
        if let Some(name) = operands.get(1).and_then(|name| unquoted(name.token)) {
            self.frame().name = name.replace("\\\\", "\\").as_str().into();
        }
        Ok(())
    }

    /// `argument` is that of a `_Pragma`.
    pub fn quoted_pragma(&mut self, argument: &[Item]) {
        if let [literal] = argument
            && let Some(text) = unquoted(literal.token)
        {
            self.pragma(&lexer::tokens(&text.replace("\\\"", "\"")));
        }
    }

    fn pragma(&mut self, words: &[Token]) {
        self.notes.pragmas.push((self.live_tokens, words.to_vec()));
        match *words {
            [once] if once.is("once") => {
                self.guards.extend(self.frames.last().map(|frame| (frame.file.name.clone(), Guard::Once)));
            }
            [word, _, name, _] => {
                let Some(name) = unquoted(name).map(Into::into) else { return };
                if word.is("push_macro") {
                    self.pushed.entry(name).or_default().push(self.macros.get(&name).cloned());
                } else if word.is("pop_macro")
                    && let Some(pushed) = self.pushed.get_mut(&name).and_then(Vec::pop)
                {
                    self.note_restored(name);
                    self.macros.remove(&name);
                    self.macros.extend(pushed.map(|definition| (name, definition)));
                }
            }
            _ => {}
        }
    }
}

fn unquoted(literal: Token) -> Option<&'static str> {
    literal.spelling().strip_prefix('"')?.strip_suffix('"')
}
