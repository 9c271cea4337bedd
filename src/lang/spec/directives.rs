//! A file's directives together with the command line's, and which of them apply where.

use std::sync::Arc;

use super::scope::{Definition, DefinitionKind, Scope};
use super::section::{Section, Title};
use super::{Script, distinct};
use crate::diagnostic::Location;
use crate::lang::directive::Variation;

#[derive(Clone, Debug, Default)]
pub struct Directives {
    pub file: Arc<Script>,
    /// From `-e` and `:`. They win over every section of the file.
    pub overrides: Arc<Script>,
}

impl Directives {
    pub(super) fn scripts(&self) -> [&Script; 2] {
        [&self.file, &self.overrides]
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.scripts().into_iter().flat_map(|script| &script.sections)
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Arc<Definition>> {
        self.sections().flat_map(|section| &section.scope.definitions)
    }

    /// A name stays a macro when a `let` or a `scale` overrides its `define`.
    pub fn macro_names(&self) -> Vec<&str> {
        let defines = self.definitions().filter(|definition| definition.kind == DefinitionKind::Define);
        distinct(defines.map(|define| define.name()))
    }

    /// The names of each `compare` in force; none stand for all. The command line's replace the file's.
    pub fn compare_lines(&self) -> Vec<&[Location]> {
        let [file, overrides] = self.scripts().map(|script| {
            script
                .sections
                .iter()
                .flat_map(|section| &section.compares)
                .map(Vec::as_slice)
                .collect::<Vec<_>>()
        });
        if overrides.is_empty() { file } else { overrides }
    }

    /// The last `vary` of each name, in their order. They hold for the whole file.
    pub fn variations(&self) -> Vec<&Variation> {
        let mut found: Vec<&Variation> = Vec::new();
        for variation in self.sections().flat_map(|section| &section.variations) {
            found.retain(|earlier| earlier.name.spelling() != variation.name.spelling());
            found.push(variation);
        }
        found
    }

    /// Whether any line is an `expect` or a `compare`.
    pub fn has_checks(&self) -> bool {
        self.sections().any(|section| !section.compares.is_empty() || !section.scope.expects.is_empty())
    }

    /// Whether any `swap` names the buffer.
    pub fn swaps(&self, buffer: &str) -> bool {
        self.sections()
            .flat_map(|section| &section.scope.swaps)
            .flatten()
            .any(|name| name.spelling() == buffer)
    }

    /// What applies outside any section, with the first value of every macro.
    pub fn file_scope(&self) -> Scope {
        self.with_all_macros(self.scope(None, &[], &[]))
    }

    /// What applies to the `own` kernels in a variant. The sections of its `other` kernels come
    /// first, so they only supply what nothing else states.
    pub(super) fn scope(&self, variant: Option<&str>, own: &[&str], other: &[&str]) -> Scope {
        let titles = |kernels: &[&str]| -> Vec<Title> {
            kernels.iter().map(|&kernel| Title::Kernel(kernel.to_owned())).collect()
        };
        let (mut own, other) = (titles(own), titles(other));
        own.extend(variant.map(|name| Title::Variant(name.to_owned())));

        let mut scope = Scope::default();
        for script in self.scripts() {
            for section in other.iter().flat_map(|title| script.titled(title)) {
                scope.add_declarations(&section.scope);
            }
        }
        for script in self.scripts() {
            scope.definitions.extend_from_slice(&script.shared().scope.definitions);
            scope.add_all_but_definitions(&script.shared().scope);
            // A `scale` holds everywhere, whichever section it stands in.
            let in_sections = script.sections[1..].iter().flat_map(|section| &section.scope.definitions);
            scope.definitions.extend(in_sections.filter(|definition| definition.is_scale()).cloned());
            for section in own.iter().flat_map(|title| script.titled(title)) {
                let definitions = section.scope.definitions.iter();
                scope.definitions.extend(definitions.filter(|definition| !definition.is_scale()).cloned());
                scope.add_all_but_definitions(&section.scope);
            }
        }
        scope
    }

    /// Adds the macros that only other sections define, and what they use: the whole file must build.
    pub(super) fn with_all_macros(&self, mut scope: Scope) -> Scope {
        let mut borrowed: Vec<Arc<Definition>> = Vec::new();
        let mut wanted = self.macro_names();
        while let Some(name) = wanted.pop() {
            let is_known =
                scope.definition(name).is_some() || borrowed.iter().any(|known| known.name() == name);
            if !is_known && let Some(first) = self.definitions().find(|definition| definition.name() == name)
            {
                wanted.extend(first.uses());
                borrowed.push(first.clone());
            }
        }
        scope.definitions.splice(..0, borrowed);
        scope
    }
}
