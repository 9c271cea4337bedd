//! Turns a run's guesses into directives. Whoever writes them must confirm that they plan the same run.

use std::collections::{HashMap, HashSet};

use super::rewrite::{Placement, Rewrite, Rewritten, home};
use super::{Guess, Guessed};
use crate::diagnostic::Result;
use crate::lang::{Directives, Key, Template, Title};
use crate::source::SourceFile;

pub struct VariantGuesses<'a> {
    pub template: &'a Template,
    pub guesses: Vec<&'a Guess>,
    /// The guesses of one that has not run are untried, and only keep other ones from being written.
    pub has_run: bool,
    /// All the kernels of its program.
    pub kernels: Vec<&'a str>,
}

impl VariantGuesses<'_> {
    /// The line of the `arg` that a guess would complete.
    fn line_of(&self, kernel: Option<&str>, key: Option<&Key>) -> Option<usize> {
        let Some(Key::Arg(name)) = key else { return None };
        let mut sites = self.template.setup.iter().chain(&self.template.timed);
        let site = sites.find(|site| Some(site.kernel.as_str()) == kernel);
        site.map_or(&self.template.scope, |site| &site.scope).arg(name).map(|arg| arg.name.line)
    }
}

/// What a guess is about: its kernel and its key.
type Subject<'a> = (Option<&'a str>, Option<Key>);

/// The directives that some variants have guessed for each subject, and how many have guessed each.
#[derive(Default)]
struct Votes<'a> {
    variants: usize,
    directives: HashMap<Subject<'a>, HashMap<String, usize>>,
}

impl<'a> Votes<'a> {
    fn count(&mut self, variant: &VariantGuesses<'a>) {
        self.variants += 1;
        for Guess { kernel, what } in &variant.guesses {
            let directives = self.directives.entry((kernel.as_deref(), what.key())).or_default();
            *directives.entry(what.directive()).or_default() += 1;
        }
    }

    /// How many have guessed this, if none has guessed anything else in its place.
    fn unopposed(&self, kernel: Option<&'a str>, what: &Guessed) -> Option<usize> {
        let directives = self.directives.get(&(kernel, what.key())).filter(|all| all.len() == 1)?;
        directives.get(&what.directive()).copied()
    }
}

#[derive(PartialEq, Eq)]
enum Place {
    /// That of the `arg` which it completes.
    Line(usize),
    Section(Title),
    /// The lines of its kernel's steps.
    BeforeSteps(Vec<usize>),
}

struct Placer<'a> {
    directives: &'a Directives,
    variants: &'a [VariantGuesses<'a>],
    all: Votes<'a>,
    /// The kernels of all programs, and those of the variants that have run.
    kernels: HashSet<&'a str>,
    tried_kernels: HashSet<&'a str>,
    placement: Placement,
}

impl<'a> Placer<'a> {
    fn place(&self, variant: &VariantGuesses, guess: &'a Guess) -> Place {
        let (kernel, key, what) = (guess.kernel.as_deref(), guess.what.key(), &guess.what);
        let is_unopposed = |kernel| self.all.unopposed(kernel, what).is_some();
        let completed = variant.line_of(kernel, key.as_ref());
        if let Some(line) = completed {
            let mut sharers =
                self.variants.iter().filter(|other| other.line_of(kernel, key.as_ref()) == completed);
            if sharers
                .all(|other| other.guesses.iter().any(|other| other.what.directive() == what.directive()))
            {
                return Place::Line(line);
            }
        }
        let home = home(self.directives, variant.template);
        // Steps outside any section all take the sizes of their first kernel's section.
        if self.placement == Placement::Narrow && home == Title::Shared && matches!(key, Some(Key::Size(_))) {
            let own = variant.template.timed.iter().filter(|site| Some(site.kernel.as_str()) == kernel);
            let lines: Vec<usize> = own.filter_map(|site| Some(site.at.as_ref()?.line)).collect();
            if !lines.is_empty() {
                return Place::BeforeSteps(lines);
            }
        }
        let is_wide = self.placement == Placement::Wide && is_unopposed(kernel);
        let is_everywhere = || {
            self.kernels
                .iter()
                .all(|kernel| self.tried_kernels.contains(kernel) && is_unopposed(Some(kernel)))
        };
        Place::Section(match kernel {
            None if is_wide && completed.is_none() => Title::Shared,
            Some(_) if is_wide && completed.is_none() && is_everywhere() => Title::Shared,
            Some(kernel) if is_wide || variant.template.kernels.len() > 1 => Title::Kernel(kernel.to_owned()),
            _ => home,
        })
    }
}

/// A guess that differs along a sweep stays a guess. None replaces anything but an `arg` that it completes.
pub fn with_guesses(
    file: &SourceFile,
    directives: &Directives,
    variants: &[VariantGuesses],
    placement: Placement,
) -> Result<Rewritten> {
    let (mut all, mut by_template) = (Votes::default(), HashMap::<&str, Votes>::new());
    for variant in variants {
        all.count(variant);
        by_template.entry(&variant.template.name).or_default().count(variant);
    }
    let tried = || variants.iter().filter(|variant| variant.has_run);
    let placer = Placer {
        directives,
        variants,
        all,
        kernels: variants.iter().flat_map(|variant| &variant.kernels).copied().collect(),
        tried_kernels: tried().flat_map(|variant| &variant.template.kernels).map(String::as_str).collect(),
        placement,
    };
    let mut settings = Vec::new();
    for variant in tried() {
        // The variants of a template agree on all that is written, so the first speaks for them.
        let Some(own) = by_template.remove(variant.template.name.as_str()) else { continue };
        let is_agreed = |guess: &&Guess| {
            own.unopposed(guess.kernel.as_deref(), &guess.what).is_some_and(|votes| votes >= own.variants)
        };
        // The guesses that stay follow those that are stated, and so may change.
        if placement == Placement::Narrow && !variant.guesses.iter().all(is_agreed) {
            continue;
        }
        for guess in variant.guesses.iter().copied().filter(is_agreed) {
            let setting = (placer.place(variant, guess), guess.what.key(), guess.what.directive());
            if !settings.contains(&setting) {
                settings.push(setting);
            }
        }
    }
    // Options and macros, then the range, then the arguments.
    settings.sort_by_key(|(_, key, _)| match *key {
        None | Some(Key::Value(_)) => (0, None),
        Some(Key::Size(kind)) => (1, Some(kind)),
        Some(_) => (2, None),
    });
    let mut rewrite = Rewrite::new(file, &directives.file);
    for (place, key, directive) in settings {
        match place {
            Place::Line(line) => rewrite.replace(line, &directive),
            Place::Section(title) => rewrite.add(&title, key.as_ref(), &[directive]),
            Place::BeforeSteps(lines) => {
                lines.iter().for_each(|line| rewrite.add_after(line - 1, std::slice::from_ref(&directive)))
            }
        }
    }
    rewrite.finish()
}
