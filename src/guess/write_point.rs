//! Keeps one point of a sweep in the file. Each value goes under its sweep, which so stays for a later tune.
//!
//! Like the overrides, this is only a proposal. Whoever writes it must confirm that it plans that point.

use std::sync::Arc;

use super::rewrite::{Placement, Rewrite, Rewritten};
use crate::diagnostic::{Diagnostic, Result};
use crate::lang::{Definition, DefinitionKind, Key, Script, Section, Template};
use crate::source::SourceFile;

/// A swept name, with its value as a directive spells it.
pub struct KeptValue {
    pub name: String,
    pub text: String,
}

pub struct KeptPoint {
    pub rewritten: Rewritten,
    /// The overrides that would do the same to the old file.
    pub overrides: Vec<String>,
    /// The other kernels or variants that take some of the values too, as they share those lines.
    pub sharers: Vec<String>,
}

/// `templates` are all that the file's `script` has, and the point is one of `own`. With
/// [`Placement::Narrow`], the others stay as they are.
pub fn with_point(
    file: &SourceFile,
    script: &Script,
    (templates, own): (&[Template], &Template),
    values: &[KeptValue],
    placement: Placement,
) -> Result<KeptPoint> {
    let mut rewrite = Rewrite::new(file, script);
    let (mut overrides, mut sharers, mut fixed) = (Vec::new(), Vec::new(), Vec::new());
    for KeptValue { name, text } in values {
        let Some(stated) = own.scope.definition(name) else {
            return Err(Diagnostic::input(format!("nothing in {} states `{name}`", file.name)));
        };
        let word = if stated.kind == DefinitionKind::Define { "define" } else { "let" };
        let line = format!("{word} {name} = {text}");
        let mut users: Vec<&Template> = templates.iter().filter(|other| takes(other, stated)).collect();
        if placement == Placement::Narrow && users.len() > 1 {
            users = vec![own];
            let sweep = own.scope.definitions.iter().rfind(|sweep| sweep.name() == name && sweep.is_swept);
            let lines = sweep.map(|sweep| sweep.at.spelling().to_owned()).into_iter().chain([line.clone()]);
            rewrite.add(&own.title, None, &Vec::from_iter(lines));
        } else if stated.is_swept {
            rewrite.add_after(stated.at.line, std::slice::from_ref(&line));
        } else {
            rewrite.replace(stated.at.line, &line);
        }
        for user in users {
            overrides.extend([user.title.to_string(), line.clone()]);
            fixed.push((user.name.as_str(), name.as_str()));
            if user.name != own.name && !sharers.contains(&user.name) {
                sharers.push(user.name.clone());
            }
        }
    }
    script.sections.iter().for_each(|section| rename_compared(&mut rewrite, section, &fixed));
    Ok(KeptPoint { rewritten: rewrite.finish()?, overrides, sharers })
}

/// A template that only borrows a swept macro takes its first value, whatever follows.
fn takes(template: &Template, stated: &Arc<Definition>) -> bool {
    match stated.is_swept {
        true => template.axes.iter().any(|axis| Arc::ptr_eq(axis, stated)),
        false => template.scope.definition(stated.name()).is_some_and(|own| Arc::ptr_eq(own, stated)),
    }
}

/// A value that is no longer swept leaves the names of its variants. `fixed` has them by template.
fn rename_compared(rewrite: &mut Rewrite, section: &Section, fixed: &[(&str, &str)]) {
    let lines = section.lines.iter().filter(|line| line.key == Some(Key::Compare));
    for (line, names) in lines.zip(&section.compares) {
        let mut renamed: Vec<String> = Vec::new();
        for name in names.iter().map(|name| without_fixed(name.spelling(), fixed)) {
            if !renamed.contains(&name) {
                renamed.push(name);
            }
        }
        if !renamed.iter().eq(names.iter().map(|name| name.spelling())) {
            rewrite.replace(line.at.line, &format!("compare {}", renamed.join(", ")));
        }
    }
}

fn without_fixed(name: &str, fixed: &[(&str, &str)]) -> String {
    let parts = name.split_once('[').and_then(|(head, rest)| Some((head, rest.rsplit_once(']')?)));
    let Some((head, (params, device))) = parts else { return name.to_owned() };
    let template = head.rsplit(':').next().unwrap_or(head).trim();
    let is_fixed = |param: &&str| {
        param.split_once('=').is_some_and(|(name, _)| fixed.contains(&(template, name.trim())))
    };
    match params.split(',').filter(|param| !is_fixed(param)).collect::<Vec<_>>().join(",") {
        left if left.is_empty() => format!("{head}{device}"),
        left => format!("{head}[{left}]{device}"),
    }
}
