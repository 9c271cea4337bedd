//! Tells a name that a host would define from a slip of the finger.

use crate::build::Program;
use crate::data::Type;
use crate::guess::words::words;
use crate::source::syntax::{Scope, built_ins};

/// The names that a source declares or defines.
pub struct KnownNames(Vec<&'static str>);

impl KnownNames {
    pub fn of(program: &Program) -> Self {
        let tree = &program.tree;
        let variables = tree
            .variables
            .iter()
            .filter(|variable| variable.scope != Scope::Undeclared)
            .map(|variable| variable.name.text);
        let macros =
            program.written().windows(2).filter(|pair| pair[0].is("define")).map(|pair| pair[1].text);
        let functions = tree.functions.iter().map(|function| function.name.text);
        let names = variables.chain(macros).chain(functions).chain(tree.named_types.keys().copied());
        let mut names: Vec<&str> =
            names.map(|name| name.as_str()).chain(tree.constants.keys().copied()).collect();
        names.sort_unstable();
        names.dedup();
        Self(names)
    }

    pub fn may_be_meant_by(&self, name: &str) -> bool {
        let built_in_types = Type::built_ins().map(|ty| ty.to_string()).collect::<Vec<_>>();
        let is_lower_case = !name.contains(char::is_uppercase);
        built_ins::is_reserved(name)
            || self.0.iter().any(|known| is_slip(name, known))
            || (is_lower_case && built_in_types.iter().any(|known| is_slip(name, known)))
    }
}

fn is_slip(name: &str, known: &str) -> bool {
    // `TILE_X` beside `TILE_Y`, or `real4` beside `real`, is one of a family.
    let stem = |name: &str| {
        let mut words = words(name);
        words.retain(|word| word.len() > 1);
        words
    };
    let is_sibling = stem(name) == stem(known)
        && name.len().abs_diff(known.len()) <= 1
        && name.replace('_', "") != known.replace('_', "");
    name == known || (name.len() > 3 && strsim::osa_distance(name, known) == 1 && !is_sibling)
}
