//! Writes a run's guesses and overrides into its file as directives.

use std::collections::{HashMap, HashSet};

use super::Guess;
use super::rewrite::{Setting, rewrite};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing};
use crate::lang::{Key, Script, Title};
use crate::source::{DirectiveLines, SourceFile};

pub struct VariantGuesses<'a> {
    pub guesses: &'a [Guess],
    /// The names of all its buffers, guessed or not.
    pub buffers: Vec<&'a str>,
    /// All the kernels of its program.
    pub kernels: Vec<&'a str>,
}

/// Returns how many directives were written.
pub fn write_back(file: &SourceFile, variants: &[VariantGuesses], overrides: &Script) -> Result<usize> {
    check_steps(file, overrides)?;
    let guessed = guess_settings(variants);
    // An `arg` that was completed by a guess is already among the guesses.
    let is_completed = |stated: &Setting| {
        matches!(stated.key, Some(Key::Arg(_))) && guessed.iter().any(|guess| guess.key == stated.key)
    };
    let stated: Vec<Setting> =
        override_settings(overrides).into_iter().filter(|own| !is_completed(own)).collect();
    let settings = [guessed, stated].concat();
    if !settings.is_empty() {
        let bytes = rewrite(file, &settings)?;
        files::write_file(&file.path, Existing::ReplaceIfStill(&file.bytes), |out| out.write_all(&bytes))?;
    }
    Ok(settings.len())
}

/// Steps among the overrides take the place of the file's, but once written they would add to them,
/// or give way to those of a `variant` section.
fn check_steps(file: &SourceFile, overrides: &Script) -> Result<()> {
    let script = Script::of_file(&DirectiveLines::of(file).live).map_err(|mut errors| errors.remove(0))?;
    let has_steps = |script: &Script| script.sections.iter().any(|section| !section.runs.is_empty());
    if has_steps(overrides) && has_steps(&script) {
        let message =
            format!("{} has steps of its own, so those of the overrides cannot be written", file.name);
        return Err(Diagnostic::input(message).hint("change its `run` lines in an editor"));
    }
    Ok(())
}

/// A guess goes in the shared section if every kernel has it, else in its kernel's. One that
/// differs along a sweep stays a guess, and so does one that would replace what a section states.
fn guess_settings(variants: &[VariantGuesses]) -> Vec<Setting> {
    let guesses = || variants.iter().flat_map(|variant| variant.guesses);
    let mut directives: HashMap<(Option<&str>, Option<Key>), HashSet<String>> = HashMap::new();
    for Guess { kernel, what } in guesses() {
        directives.entry((kernel.as_deref(), what.key())).or_default().insert(what.directive());
    }
    let kernels: HashSet<&str> = variants.iter().flat_map(|variant| &variant.kernels).copied().collect();
    let stated: HashSet<Key> = variants.iter().flat_map(stated_buffers).collect();

    let mut settings = Vec::new();
    for Guess { kernel, what } in guesses() {
        let (key, directive) = (what.key(), what.directive());
        let is_only_guess_of = |kernel: Option<&str>| {
            directives
                .get(&(kernel, key.clone()))
                .is_some_and(|all| all.len() == 1 && all.contains(&directive))
        };
        if !is_only_guess_of(kernel.as_deref()) {
            continue;
        }
        let section = match kernel {
            None if key.as_ref().is_some_and(|key| stated.contains(key)) => continue,
            Some(own) if !kernels.iter().all(|kernel| is_only_guess_of(Some(kernel))) => {
                Title::Kernel(own.clone())
            }
            _ => Title::Shared,
        };
        let setting = Setting { section, key, directive };
        if !settings.contains(&setting) {
            settings.push(setting);
        }
    }
    // Options and macros, then the range, then the arguments.
    settings.sort_by_key(|setting| match setting.key {
        None | Some(Key::Value(_)) => (0, None),
        Some(Key::Size(kind)) => (1, Some(kind)),
        Some(_) => (2, None),
    });
    settings
}

fn stated_buffers(variant: &VariantGuesses) -> Vec<Key> {
    let guessed: Vec<Key> = variant.guesses.iter().filter_map(|guess| guess.what.key()).collect();
    let keys = variant.buffers.iter().map(|&name| Key::Arg(name.to_owned()));
    keys.filter(|key| !guessed.contains(key)).collect()
}

/// All but those that a later one replaces.
fn override_settings(overrides: &Script) -> Vec<Setting> {
    let mut settings = Vec::new();
    for section in &overrides.sections {
        for (at, line) in section.lines.iter().enumerate() {
            let is_replaced =
                line.key.is_some() && section.lines[at + 1..].iter().any(|later| later.key == line.key);
            if !is_replaced {
                let directive = line.at.spelling().to_owned();
                settings.push(Setting { section: section.title.clone(), key: line.key.clone(), directive });
            }
        }
    }
    settings
}
