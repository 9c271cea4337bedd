//! The directives of one file or one command line.

use std::path::{Path, PathBuf};

use super::section::{self, Section, Title};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::directive;
use crate::lang::expr::Expr;

#[derive(Clone, Debug)]
pub struct Script {
    /// The shared section comes first and is always there. A title may occur more than once.
    pub sections: Vec<Section>,
}

impl Default for Script {
    fn default() -> Self {
        Self { sections: vec![Section::default()] }
    }
}

/// The folders that `-I` names among a compiler's options, taken from `base`.
pub fn include_folders<'a>(options: impl IntoIterator<Item = &'a String>, base: &Path) -> Vec<PathBuf> {
    let (mut words, mut folders) = (options.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.strip_prefix("-I") {
            Some("") => folders.extend(words.next().map(|folder| base.join(folder))),
            Some(folder) => folders.push(base.join(folder)),
            None => {}
        }
    }
    folders
}

impl Script {
    /// `lines` are what follows each `//@`.
    pub fn of_file(lines: &[Location]) -> Result<Self, Vec<Diagnostic>> {
        Self::parse(lines, false)
    }

    /// Directives from `-e` and `:`, one per item.
    pub fn of_overrides(items: &[String]) -> Result<Self, Vec<Diagnostic>> {
        let line = |(text, number): (&str, usize)| {
            Location::line("-e".into(), number, text.trim_start().trim_start_matches("//@"))
        };
        let lines: Vec<Location> = items.iter().flat_map(|item| item.lines()).zip(1..).map(line).collect();
        Self::parse(&lines, true)
    }

    fn parse(lines: &[Location], is_override: bool) -> Result<Self, Vec<Diagnostic>> {
        let directives = all_or_errors(lines.iter().filter_map(|line| directive::parse(line).transpose()))?;
        Ok(Self { sections: all_or_errors(section::lower(directives, is_override))? })
    }

    /// Whether the text is one well-formed directive, whatever stands around it.
    pub fn is_directive(text: &Location) -> bool {
        matches!(directive::parse(text), Ok(Some(_)))
    }

    pub fn shared(&self) -> &Section {
        &self.sections[0]
    }

    pub(super) fn titled(&self, title: &Title) -> Vec<&Section> {
        self.sections.iter().filter(|section| section.title == *title).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.sections.len() == 1 && self.shared().lines.is_empty()
    }

    /// Whether any section gives the name a value.
    pub fn defines(&self, name: &str) -> bool {
        self.sections.iter().any(|section| section.scope.definition(name).is_some())
    }

    /// Its text, if the line is a `hint`.
    pub fn hint_on(line: &Location) -> Option<String> {
        let script = Self::of_file(std::slice::from_ref(line)).ok()?;
        script.sections.iter().flat_map(|section| &section.hints).next().cloned()
    }

    /// Those of all sections.
    pub fn include_folders(&self, base: &Path) -> Vec<PathBuf> {
        include_folders(self.sections.iter().flat_map(|section| &section.scope.options), base)
    }

    /// The data files that initializers and `expect` read, taken from `base`.
    pub fn data_files(&self, base: &Path) -> Vec<PathBuf> {
        let expressions = self.sections.iter().flat_map(|section| section.scope.expressions());
        expressions.flat_map(Expr::files).map(|path| base.join(path)).collect()
    }
}

fn all_or_errors<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>, Vec<Diagnostic>> {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() { Ok(values) } else { Err(errors) }
}
