//! Which directives apply where.

use std::sync::Arc;

use crate::build::Code;
use crate::device::protocol::DeviceInfo;
use crate::lang::directive::{Arg, Directive, Script, Section, Statement, Title};

/// One source with its directives, on one device.
#[derive(Clone, Debug)]
pub struct Subject {
    pub code: Arc<Code>,
    pub script: Arc<Script>,
    pub overrides: Arc<Script>,
    pub device: Arc<DeviceInfo>,
    /// Data files are found from here: beside the file that the directives stand in.
    pub data_folder: std::path::PathBuf,
    /// Goes before its variants' names: `new.cl:`.
    pub prefix: String,
    /// Goes after them: `@1`.
    pub suffix: String,
    /// Some directives were written for another file, so a name that this one lacks is no mistake.
    pub is_lenient: bool,
}

/// Directives in the order that they take effect: a later one wins.
#[derive(Clone, Default)]
pub struct Scope<'a>(pub Vec<&'a Directive>);

impl Subject {
    pub fn scripts(&self) -> [&Script; 2] {
        [&self.script, &self.overrides]
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.scripts().into_iter().flat_map(|script| &script.sections)
    }

    pub fn directives(&self) -> impl Iterator<Item = &Directive> + Clone {
        self.script.directives().chain(self.overrides.directives())
    }

    /// What applies to the `own` kernels in a variant. The sections of its `other` kernels come
    /// first, so they only supply what nothing else states.
    pub fn scope(&self, variant: Option<&str>, own: &[&str], other: &[&str]) -> Scope<'_> {
        let mut directives = Vec::new();
        for script in self.scripts() {
            let supplied = other.iter().flat_map(|kernel| kernel_section(script, kernel));
            directives.extend(supplied.filter(|directive| {
                directive.sweep().is_some()
                    || matches!(
                        directive.statement,
                        Statement::Arg(_) | Statement::Scratch(_) | Statement::View(..)
                    )
            }));
        }
        for script in self.scripts() {
            directives.extend(&script.sections[0].directives);
            // A `scale` holds everywhere, whichever section it stands in.
            directives.extend(
                script.sections[1..]
                    .iter()
                    .flat_map(|section| &section.directives)
                    .filter(|directive| matches!(directive.statement, Statement::Scale(_))),
            );
            let sections = own
                .iter()
                .flat_map(|kernel| kernel_section(script, kernel))
                .chain(variant.into_iter().flat_map(|variant| variant_section(script, variant)));
            directives
                .extend(sections.filter(|directive| !matches!(directive.statement, Statement::Scale(_))));
        }
        Scope(directives)
    }
}

pub fn kernel_section<'a>(script: &'a Script, kernel: &str) -> Vec<&'a Directive> {
    script
        .sections
        .iter()
        .filter(|section| matches!(&section.title, Title::Kernel(name) if name.spelling() == kernel))
        .flat_map(|section| &section.directives)
        .collect()
}

pub fn variant_section<'a>(script: &'a Script, variant: &str) -> Vec<&'a Directive> {
    script
        .sections
        .iter()
        .filter(|section| matches!(&section.title, Title::Variant(name) if name.spelling() == variant))
        .flat_map(|section| &section.directives)
        .collect()
}

impl<'a> Scope<'a> {
    pub fn statements(&self) -> impl DoubleEndedIterator<Item = &'a Statement> {
        self.0.iter().map(|directive| &directive.statement)
    }

    pub fn arg(&self, name: &str) -> Option<&'a Arg> {
        self.0.iter().rev().filter_map(|directive| directive.arg()).find(|arg| arg.name.spelling() == name)
    }

    /// The `let`, `define` or `scale` in force for a name.
    pub fn value(&self, name: &str) -> Option<&'a Directive> {
        self.0
            .iter()
            .rev()
            .copied()
            .find(|directive| directive.sweep().is_some_and(|sweep| sweep.name.spelling() == name))
    }

    /// The names that have a value, in the order that they were first given one.
    pub fn value_names(&self) -> Vec<&'a str> {
        distinct(self.0.iter().filter_map(|directive| Some(directive.sweep()?.name.spelling())))
    }

    /// Whether a size depends on a buffer's length.
    pub fn mentions_length(&self) -> bool {
        self.0
            .iter()
            .flat_map(|directive| directive.expressions())
            .flat_map(|expr| expr.descendants())
            .any(|part| part.call_of("len").is_some())
    }

    /// Whether any expression here uses the name.
    pub fn mentions(&self, name: &str) -> bool {
        self.0
            .iter()
            .flat_map(|directive| directive.expressions())
            .any(|expr| expr.names().any(|used| used == name))
    }
}

/// The first of each, in order.
pub fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}
