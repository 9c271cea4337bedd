//! Enough of the C preprocessor to see which code is live and what macros stand for.

use std::collections::HashMap;
use std::sync::Arc;

use super::lexer::{Lexeme, closing, inside, lex, split};
use crate::diagnostic::Location;
use crate::lang::expr::{self, Env, Tokens};
use crate::text::human;

/// Macros can grow without bound. Past these the rest stays unexpanded, which only weakens guesses.
const EXPANSION_BUDGET: usize = 1 << 21;
const EXPANSION_DEPTH: usize = 64;

#[derive(Clone)]
struct Macro {
    params: Option<Vec<Arc<str>>>,
    body: Vec<Lexeme>,
}

struct Preprocessor {
    macros: HashMap<Arc<str>, Macro>,
    budget: usize,
}

/// The live tokens, with macros expanded.
pub fn preprocess(tokens: &[Lexeme], defines: &[(String, String)]) -> Vec<Lexeme> {
    let macros = defines
        .iter()
        .map(|(name, body)| (name.as_str().into(), Macro { params: None, body: lex(body) }))
        .collect();
    let mut preprocessor = Preprocessor { macros, budget: EXPANSION_BUDGET };
    // For each open `#if`: whether its current branch is live, and whether no later one can be.
    let mut branches: Vec<(bool, bool)> = Vec::new();
    let (mut live, mut pending) = (Vec::new(), Vec::new());
    for line in tokens.chunk_by(|_, next| !next.leads) {
        let is_live = branches.last().is_none_or(|branch| branch.0);
        let [hash, directive, rest @ ..] = line else {
            pending.extend(line.iter().filter(|token| is_live && !token.is("#")).cloned());
            continue;
        };
        if !hash.is("#") {
            pending.extend(line.iter().filter(|_| is_live).cloned());
            continue;
        }
        live.extend(preprocessor.expand(&std::mem::take(&mut pending), &mut Vec::new()));
        match (&*directive.text, branches.last_mut()) {
            ("if" | "ifdef" | "ifndef", _) => {
                let holds = is_live && preprocessor.holds(directive, rest);
                branches.push((holds, holds || !is_live));
            }
            ("elif" | "else", Some(branch)) => {
                let holds = !branch.1 && (directive.is("else") || preprocessor.holds(directive, rest));
                *branch = (holds, holds || branch.1);
            }
            ("endif", _) => drop(branches.pop()),
            ("define", _) if is_live => preprocessor.define(rest),
            ("undef", _) if is_live => {
                drop(rest.first().and_then(|name| preprocessor.macros.remove(&name.text)))
            }
            _ => {}
        }
    }
    live.extend(preprocessor.expand(&pending, &mut Vec::new()));
    live
}

/// The value of a constant integer expression.
pub fn evaluate(tokens: &[Lexeme]) -> Option<i128> {
    let line = Location::line("".into(), 0, &human::join(tokens.iter().map(|token| &token.text), " "));
    Env::default().number(&expr::expression(&mut Tokens::new(&line)).ok()?).ok()?.exact_int()
}

fn respelled(like: &Lexeme, text: &str) -> Lexeme {
    Lexeme { text: text.into(), ..like.clone() }
}

impl Preprocessor {
    fn define(&mut self, line: &[Lexeme]) {
        let definition = match line {
            [] => return,
            [_, open, ..] if open.is("(") && !open.spaced => {
                let params = inside(line, 1)
                    .iter()
                    .filter(|token| !token.is(","))
                    .map(|token| if token.is("...") { "__VA_ARGS__".into() } else { token.text.clone() });
                Macro {
                    params: Some(params.collect()),
                    body: line.get(closing(line, 1) + 1..).unwrap_or_default().to_vec(),
                }
            }
            [_, body @ ..] => Macro { params: None, body: body.to_vec() },
        };
        self.macros.insert(line[0].text.clone(), definition);
    }

    fn holds(&mut self, directive: &Lexeme, condition: &[Lexeme]) -> bool {
        let is_defined = |name: &Lexeme| self.macros.contains_key(&name.text);
        if directive.is("ifdef") || directive.is("ifndef") {
            return condition.first().is_some_and(is_defined) == directive.is("ifdef");
        }
        let mut asked = false;
        let answered = condition.iter().filter_map(|token| match token.is("defined") {
            true => std::mem::replace(&mut asked, true).then(|| token.clone()),
            false if token.is_name() && std::mem::take(&mut asked) => {
                Some(respelled(token, if is_defined(token) { "1" } else { "0" }))
            }
            false => Some(token.clone()),
        });
        let answered: Vec<Lexeme> = answered.collect();
        let expanded = self.expand(&answered, &mut Vec::new());
        let numeric: Vec<Lexeme> = expanded
            .into_iter()
            .map(|token| if token.is_name() { respelled(&token, "0") } else { token })
            .collect();
        evaluate(&numeric).is_some_and(|value| value != 0)
    }

    /// `open` holds the macros being expanded, which do not expand again.
    fn expand(&mut self, tokens: &[Lexeme], open: &mut Vec<Arc<str>>) -> Vec<Lexeme> {
        let mut out = Vec::new();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            at += 1;
            let called = tokens.get(at).is_some_and(|next| next.is("("));
            let usable = self.budget > 0 && open.len() < EXPANSION_DEPTH && !open.contains(&token.text);
            let Some(found) = self
                .macros
                .get(&token.text)
                .filter(|found| usable && (called || found.params.is_none()))
                .cloned()
            else {
                out.push(token.clone());
                continue;
            };
            let mut args = Vec::new();
            if found.params.is_some() {
                args = split(inside(tokens, at), ",");
                at = closing(tokens, at) + 1;
            }
            let body = self.substitute(&found, &args, open);
            open.push(token.text.clone());
            let expanded = self.expand(&body, open);
            open.pop();
            out.extend(expanded.into_iter().map(|part| Lexeme { text: part.text, ..token.clone() }));
        }
        out
    }

    fn substitute(&mut self, found: &Macro, args: &[&[Lexeme]], open: &mut Vec<Arc<str>>) -> Vec<Lexeme> {
        let mut out: Vec<Lexeme> = Vec::new();
        for (at, token) in found.body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let pasted_left = at > 0 && found.body[at - 1].is("##");
            let pasted = pasted_left || found.body.get(at + 1).is_some_and(|next| next.is("##"));
            let mut part = match found.params.iter().flatten().position(|param| *param == token.text) {
                Some(first) if token.is("__VA_ARGS__") => {
                    args.get(first..).unwrap_or_default().join(&respelled(token, ","))
                }
                Some(param) => args.get(param).copied().unwrap_or_default().to_vec(),
                None => vec![token.clone()],
            };
            if !pasted && found.params.iter().flatten().any(|param| *param == token.text) {
                open.push("".into());
                part = self.expand(&part, open);
                open.pop();
            }
            if let (true, Some(last), Some(next)) = (pasted_left, out.last_mut(), part.first()) {
                last.text = format!("{}{}", last.text, next.text).into();
                part.remove(0);
            }
            self.budget = self.budget.saturating_sub(part.len() + 1);
            out.extend(part.into_iter().filter(|_| self.budget > 0));
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn live(source: &str) -> String {
        human::join(
            preprocess(&lex(source), &[("N".into(), "4".into())]).iter().map(|token| &token.text),
            " ",
        )
    }

    #[test]
    fn conditions_pick_one_branch() {
        assert_eq!(
            live(
                "#if defined(X) || N < 4\na\n#elif N == 4 && !defined X\nb\n#ifdef X\nc\n#endif\n#else\nd\n#endif"
            ),
            "b"
        );
    }

    #[test]
    fn macros_paste_and_stop_at_themselves() {
        assert_eq!(
            live("#define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\n#define x x + 1\nCAT(float, N) x"),
            "float4 x + 1"
        );
    }

    #[test]
    fn runaway_macros_end() {
        let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
        assert!(preprocess(&lex(&(doubling + "M39")), &[]).len() <= EXPANSION_BUDGET);
    }
}
