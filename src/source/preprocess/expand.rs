//! Expands macros.

use std::rc::Rc;

use ustr::Ustr;

use super::definition::{Kind, Macro, Operand, Part};
use super::state::{Context, INCLUDE_LEVEL, Item, Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::host::limits;
use crate::source::pasted::quoted;
use crate::source::{Token, lexer, token};

/// One use of a macro.
struct Call {
    name: Token,
    is_variadic: bool,
    args: Vec<Vec<Item>>,
    /// Each argument with its own macros expanded, once the body has needed that.
    expanded: Vec<Option<Vec<Item>>>,
}

impl Preprocessor<'_> {
    pub fn expand_all(&mut self) -> Result<Vec<Token>> {
        // Growing a list of this size costs more than filling it.
        let mut live = Vec::with_capacity(self.included_bytes / 2);
        let include_level = Ustr::from(INCLUDE_LEVEL);
        while let Some(Item { token, .. }) = self.next_expanded()? {
            // The compiler gets one text, and would give 0.
            if token.text == include_level && self.frames.len() > 1 {
                let message = format!("in a header, {INCLUDE_LEVEL} works only in an #if");
                return Err(
                    self.refuse(token, Diagnostic::input(message).hint("count with a macro of your own"))
                );
            }
            live.push(token);
            self.live_tokens += 1;
        }
        self.check_code_nesting(&live)?;
        Ok(live)
    }

    /// Runs `read` with these tokens as the only input.
    pub fn reading<T>(&mut self, items: Vec<Item>, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let owed = std::mem::take(&mut self.owes_space);
        self.contexts.push(Context { items: items.into_iter(), from: None, leaves_space: false });
        let value = read(self)?;
        while let Some(Context { from: Some(open), .. }) = self.contexts.pop() {
            open.is_open.set(false);
        }
        self.owes_space = owed;
        Ok(value)
    }

    pub fn expand_alone(&mut self, items: Vec<Item>) -> Result<Vec<Item>> {
        self.reading(items, |this| std::iter::from_fn(|| this.next_expanded().transpose()).collect())
    }

    /// Drops the expansions that have been read to their end, so that their macros can expand again.
    fn close_expansions(&mut self) {
        while let Some(Context { items, from: Some(open), leaves_space }) = self.contexts.last()
            && items.as_slice().is_empty()
        {
            open.is_open.set(false);
            self.owes_space |= leaves_space;
            self.contexts.pop();
        }
    }

    /// The next token as it stands, with the macro that it may expand as.
    pub fn next_unexpanded(&mut self) -> Result<Option<(Item, Option<Rc<Macro>>)>> {
        self.close_expansions();
        let next = match self.contexts.last_mut() {
            Some(context) => context.items.next(),
            None => self.next_in_files()?.map(Item::from),
        };
        let Some(mut item) = next else { return Ok(None) };
        item.token.spaced |= std::mem::take(&mut self.owes_space);
        let found = self.macros.get(&item.token.text);
        item.is_final |= found.is_some_and(|found| found.is_open.get());
        Ok(Some((item, if item.is_final { None } else { found.cloned() })))
    }

    /// It does not look past a directive or the end of a file.
    pub fn is_bracket_next(&mut self) -> bool {
        self.close_expansions();
        match self.contexts.last() {
            Some(context) => context.items.as_slice().first().is_some_and(|item| item.token.is("(")),
            None => {
                self.frames.last().and_then(|frame| frame.peek()).is_some_and(|lexeme| lexeme.text == "(")
            }
        }
    }

    pub fn next_expanded(&mut self) -> Result<Option<Item>> {
        while let Some((item, found)) = self.next_unexpanded()? {
            let (name, Some(found)) = (item.token, found) else { return Ok(Some(item)) };
            let (args, is_variadic) = match found.kind {
                Kind::Object => (Vec::new(), false),
                Kind::Line | Kind::File | Kind::Counter => {
                    return Ok(Some(self.built_in(found.kind, name).into()));
                }
                Kind::Function { .. } | Kind::Pragma if !self.is_bracket_next() => return Ok(Some(item)),
                Kind::Function { params, is_variadic } => {
                    (self.arguments(name, params, is_variadic)?, is_variadic)
                }
                Kind::Pragma if self.argument_depth > 0 => return Ok(Some(item)),
                Kind::Pragma => {
                    let args = self.arguments(name, 1, true)?;
                    self.quoted_pragma(&args[0]);
                    (args, true)
                }
            };
            self.note_use(found.name, true);
            let mut call = Call { name, is_variadic, expanded: vec![None; args.len()], args };
            let (items, leaves_space) = self.substitute(&found.body, &mut call)?;
            self.spend(1, name)?;
            self.owes_space |= name.spaced;
            found.is_open.set(true);
            self.contexts.push(Context { items: items.into_iter(), from: Some(found), leaves_space });
        }
        Ok(None)
    }

    fn built_in(&mut self, kind: Kind, name: Token) -> Token {
        let Some(frame) = self.frames.last_mut() else { return name };
        self.used_line |= kind == Kind::Line;
        self.used_file |= kind == Kind::File;
        name.respelled(&match kind {
            Kind::Line => frame.line_at(self.map.offset(name.place)).to_string(),
            Kind::File => quoted(&frame.name),
            _ => {
                self.notes.counts = true;
                self.counter += 1;
                (self.counter - 1).to_string()
            }
        })
    }

    /// Reads the bracket after a macro's name. It gives `count` arguments, however many there are.
    pub fn arguments(&mut self, name: Token, count: usize, is_variadic: bool) -> Result<Vec<Vec<Item>>> {
        self.next_unexpanded()?;
        let (mut args, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some((item, _)) = self.next_unexpanded()? else {
                self.notes.errors += 1;
                break;
            };
            self.spend(1, name)?;
            match item.token.spelling() {
                ")" if depth == 0 => break,
                "," if depth == 0 && !(is_variadic && args.len() + 1 >= count) => {
                    args.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(item);
        }
        if count > 0 || !current.is_empty() {
            args.push(current);
        }
        if args.len() > count || args.len() + usize::from(is_variadic) < count {
            self.notes.errors += 1;
        }
        self.spend(count, name)?;
        args.resize(count, Vec::new());
        Ok(args)
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Call, param: usize) -> Result<&'c [Item]> {
        if call.expanded[param].is_none() {
            if self.argument_depth == limits::SOURCE_NESTING {
                let message = format!("macro calls are nested more than {} deep", limits::SOURCE_NESTING);
                let reason = Diagnostic::input(message).hint("put the inner results into variables");
                return Err(self.refuse(call.name, reason));
            }
            self.argument_depth += 1;
            call.expanded[param] = Some(self.expand_alone(call.args[param].clone())?);
            self.argument_depth -= 1;
        }
        Ok(call.expanded[param].as_deref().unwrap_or_default())
    }

    /// Also gives whether a space is left over at the end.
    fn substitute(&mut self, body: &[Part], call: &mut Call) -> Result<(Vec<Item>, bool)> {
        let mut out: Vec<Item> = Vec::new();
        // Where the operand that a `##` would add to starts, and whether it had a space before it.
        let (mut left, mut spaced) = (0, false);
        for (at, part) in body.iter().enumerate() {
            let is_raw = part.is_pasted || body.get(at + 1).is_some_and(|next| next.is_pasted);
            let start = out.len();
            self.add_operand(&part.operand, is_raw, call, &mut out)?;
            self.spend(1 + out.len() - start, call.name)?;
            if !part.is_pasted {
                (left, spaced) = (start, spaced || part.spaced);
            }
            // GNU's `, ## __VA_ARGS__` drops the comma if nothing follows, and pastes nothing.
            let is_rest = call.is_variadic
                && matches!(part.operand, Operand::Param(param) if param + 1 == call.args.len());
            let follows_comma = is_rest && left < start && out[start - 1].token.is(",");
            if left == start && start < out.len() {
                out[start].token.spaced = std::mem::take(&mut spaced);
            } else if follows_comma && start == out.len() {
                out.pop();
            } else if !follows_comma && start < out.len() {
                self.paste(&mut out, start, call.name)?;
            }
        }
        Ok((out, spaced))
    }

    fn add_operand(
        &mut self,
        operand: &Operand,
        is_raw: bool,
        call: &mut Call,
        out: &mut Vec<Item>,
    ) -> Result<()> {
        match *operand {
            Operand::Token(token) => {
                let place = self.map.expand(token.place, call.name.place);
                out.push(Token { text: token.text, place, ..call.name }.into());
            }
            Operand::Param(param) if is_raw => out.extend(&call.args[param]),
            Operand::Param(param) => out.extend(self.expanded_argument(call, param)?),
            Operand::Stringified(param) => {
                let text = stringified(&call.args[param]);
                self.spend(text.len(), call.name)?;
                out.push(call.name.respelled(&text).into());
            }
            Operand::IfVariadic(ref parts) => {
                if call.is_variadic && !self.expanded_argument(call, call.args.len() - 1)?.is_empty() {
                    out.extend(self.substitute(parts, call)?.0);
                }
            }
        }
        Ok(())
    }

    /// Joins the token at `right` to the one before it, if they make one token.
    fn paste(&mut self, out: &mut Vec<Item>, right: usize, name: Token) -> Result<()> {
        let text = [out[right - 1].token.spelling(), out[right].token.spelling()].concat();
        self.spend(text.len(), name)?;
        if lexer::lexemes(&text).next().is_some_and(|lexeme| lexeme.span == (0..text.len())) {
            out[right - 1] = Token { spaced: out[right - 1].token.spaced, ..name.respelled(&text) }.into();
            out.remove(right);
        } else {
            self.notes.errors += 1;
        }
        Ok(())
    }
}

fn stringified(items: &[Item]) -> String {
    let escaped = |Item { token, .. }: &Item| match token.spelling() {
        literal if literal.ends_with(['"', '\'']) => {
            token.respelled(&literal.replace('\\', "\\\\").replace('"', "\\\""))
        }
        _ => *token,
    };
    format!("\"{}\"", token::spell(items.iter().map(escaped)))
}
