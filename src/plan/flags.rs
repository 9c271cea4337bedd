//! Turns `define` and `options` lines into what the compiler is given.

use super::names;
use super::scope::{Scope, Subject};
use super::values::{Picks, Resolver};
use crate::build::{Flags, Program};
use crate::data::Number;
use crate::diagnostic::Result;
use crate::lang::directive::Statement;
use crate::lang::expr::{Env, Expr, Kind, Value};

/// `0.5f` and `1u` stay as written, since their suffixes give them their type.
fn macro_text(written: Option<&Expr>, value: &Value) -> String {
    let is_literal = |expr: &Expr| {
        matches!(expr.kind, Kind::Number(_) | Kind::Unary(..))
            // The 1 that a bare `define` implies is spelled like the macro's name.
            && !expr.text().starts_with(|c: char| c.is_alphabetic() || c == '_')
            && expr.names().next().is_none()
            && !expr.text().contains(['K', 'k', 'M', 'G', '(', ' '])
    };
    match (written, value) {
        (Some(expr), _) if is_literal(expr) => expr.text().to_owned(),
        (_, Value::Number(Number::Float(value))) if value.is_finite() => format!("{value:?}"),
        (Some(expr), Value::Number(Number::Float(_))) => expr.text().to_owned(),
        _ => value.to_string(),
    }
}

pub fn flags<'a>(
    subject: &'a Subject,
    scope: &'a Scope,
    resolver: &mut Resolver<'a>,
    picks: &Picks,
) -> Result<Flags> {
    let mut flags = Flags::default();
    for name in subject.macro_names() {
        resolver.resolve(name)?;
        let pick = picks.get(name).copied().unwrap_or(0);
        let written = scope.value(name).and_then(|directive| directive.sweep()?.values.get(pick));
        flags.defines.push((name.to_owned(), macro_text(written, &resolver.env.values[name])));
    }
    flags.options = scope
        .statements()
        .flat_map(|statement| if let Statement::Options(words) = statement { &words[..] } else { &[] })
        .cloned()
        .collect();
    Ok(flags)
}

/// How to build the file with the first value of every macro, to learn which kernels it has.
pub fn base_flags(subject: &Subject) -> Result<Flags> {
    let (scope, picks) = (subject.with_all_macros(subject.scope(None, &[], &[])), Picks::new());
    let flags = flags(subject, &scope, &mut Resolver::new(&scope, &picks, Env::default()), &picks)?;
    if !flags.defines.is_empty() {
        names::check_macros(
            subject,
            &Program::new(
                subject.code.clone(),
                Flags { defines: Vec::new(), ..flags.clone() },
                subject.device.clone(),
            ),
        )?;
    }
    Ok(flags)
}
