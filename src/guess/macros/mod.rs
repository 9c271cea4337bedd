//! Guesses the macros that a host would have given the compiler.

mod switches;
#[cfg(test)]
mod tests;
mod typos;
mod values;

use std::sync::Arc;

use crate::build::Program;

/// A guess can bring in code that lacks more, as a type does for the declarations that it mends.
const MOST_ROUNDS: usize = 4;

/// The program with each set of guesses that is worth a build, the likeliest first.
pub fn with_host_macros(program: &Arc<Program>) -> impl Iterator<Item = Arc<Program>> {
    let switched = switches::turn_on(program.clone());
    let mut tried = vec![program.id];
    values::FREE_TYPES.into_iter().filter_map(move |free_type| {
        let mut guessed = switched.clone();
        for _ in 0..MOST_ROUNDS {
            let macros = values::missing(&guessed, free_type);
            if macros.is_empty() {
                break;
            }
            guessed = Arc::new(guessed.with_macros(macros));
        }
        let is_new = !tried.contains(&guessed.id);
        tried.push(guessed.id);
        is_new.then_some(guessed)
    })
}
