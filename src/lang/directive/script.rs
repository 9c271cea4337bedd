//! The directives of one file or one command line, grouped into sections.

use std::path::{Path, PathBuf};

use super::{Directive, Statement, parse};
use crate::diagnostic::{Diagnostic, Location};
use crate::host::limits;
use crate::source::{SourceFile, ends_in_comment};

#[derive(Clone, Debug, PartialEq)]
pub enum Title {
    /// Before the first `kernel` or `variant`.
    Shared,
    Kernel(Location),
    Variant(Location),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub title: Title,
    pub directives: Vec<Directive>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    /// The shared section comes first and is always there.
    pub sections: Vec<Section>,
}

impl Default for Script {
    fn default() -> Self {
        Self { sections: vec![Section { title: Title::Shared, directives: Vec::new() }] }
    }
}

impl Script {
    pub fn of_file(file: &SourceFile) -> Result<Self, Vec<Diagnostic>> {
        let mut in_comment = false;
        let lines = file.text.lines().zip(1..).filter_map(|(text, number)| {
            let was_in_comment = in_comment;
            in_comment = ends_in_comment(text, in_comment);
            let body = text.trim_start().strip_prefix("//@").filter(|_| !was_in_comment)?;
            // Doxygen's group markers look like directives.
            let is_doxygen = matches!(body.trim(), "{" | "}");
            (!is_doxygen).then(|| {
                Location::line(file.name.clone(), number, text).at(text.len() - body.len()..text.len())
            })
        });
        Self::parse(lines)
    }

    /// Directives from `-e` and `:`, one per item.
    pub fn of_overrides(lines: &[String]) -> Result<Self, Vec<Diagnostic>> {
        let lines = lines.iter().flat_map(|text| text.lines()).zip(1..);
        Self::parse(lines.map(|(text, number)| {
            Location::line("-e".into(), number, text.trim_start().trim_start_matches("//@"))
        }))
    }

    fn parse(lines: impl Iterator<Item = Location>) -> Result<Self, Vec<Diagnostic>> {
        let mut sections = Vec::new();
        let mut current = Section { title: Title::Shared, directives: Vec::new() };
        let mut errors = Vec::new();
        for line in lines {
            let title = match parse::directive(&line) {
                Ok(Some(Directive { statement: Statement::Kernel(name), .. })) => Title::Kernel(name),
                Ok(Some(Directive { statement: Statement::Variant(name), .. })) => Title::Variant(name),
                other => {
                    current.directives.extend(other.unwrap_or_else(|error| {
                        errors.push(error);
                        None
                    }));
                    continue;
                }
            };
            sections.push(std::mem::replace(&mut current, Section { title, directives: Vec::new() }));
        }
        sections.push(current);
        if errors.is_empty() {
            errors.extend(sections.iter().filter_map(Section::unbalanced));
        }
        if errors.is_empty() { Ok(Self { sections }) } else { Err(errors) }
    }

    pub fn directives(&self) -> impl DoubleEndedIterator<Item = &Directive> + Clone {
        self.sections.iter().flat_map(|section| &section.directives)
    }

    pub fn is_empty(&self) -> bool {
        self.sections.len() == 1 && self.sections[0].directives.is_empty()
    }

    /// The folders of `options -I`, taken from `base`.
    pub fn include_folders(&self, base: &Path) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for directive in self.directives() {
            let Statement::Options(words) = &directive.statement else { continue };
            let mut words = words.iter().map(String::as_str);
            while let Some(word) = words.next() {
                folders.extend(
                    word.strip_prefix("-I")
                        .and_then(|joined| if joined.is_empty() { words.next() } else { Some(joined) })
                        .map(|folder| base.join(folder)),
                );
            }
        }
        folders
    }

    /// The data files that initializers and `expect` read, taken from `base`.
    pub fn data_files(&self, base: &Path) -> Vec<PathBuf> {
        self.directives()
            .flat_map(Directive::expressions)
            .flat_map(|expr| expr.files())
            .map(|path| base.join(path))
            .collect()
    }
}

impl Section {
    fn unbalanced(&self) -> Option<Diagnostic> {
        let mut open = Vec::new();
        for directive in &self.directives {
            match directive.statement {
                Statement::Repeat { .. } if open.len() == limits::NESTING => {
                    return Some(
                        directive.at.error(format!("`repeat` is nested more than {} deep", limits::NESTING)),
                    );
                }
                Statement::Repeat { .. } => open.push(&directive.at),
                Statement::End if open.pop().is_none() => {
                    return Some(
                        directive
                            .at
                            .error("this `end` closes no `repeat`")
                            .hint("a section needs no `end`: it lasts until the next one"),
                    );
                }
                Statement::Setup(_) if !open.is_empty() => {
                    return Some(
                        directive
                            .at
                            .error("a `setup` step runs once, so it cannot be repeated")
                            .hint("move it before the `repeat`"),
                    );
                }
                _ => {}
            }
        }
        open.pop()
            .map(|repeat| repeat.error("this `repeat` is never closed").hint("add `end` after its last step"))
    }
}
