//! Tells a name that a host would define from a slip of the finger.

use std::collections::HashSet;

use crate::build::Program;
use crate::data::Type;
use crate::guess::words::words;
use crate::source::syntax::Scope;

/// The macros, functions, types and constants of a source, and its variables in these scopes.
pub fn declared_names(program: &Program, scopes: &[Scope]) -> impl Iterator<Item = &'static str> {
    let tree = &program.tree;
    let variables = tree.variables.iter().filter(|variable| scopes.contains(&variable.scope));
    let macros = program.unit.notes.macros.iter().copied();
    let names = variables
        .map(|variable| variable.name.text)
        .chain(macros)
        .chain(tree.functions.iter().map(|function| function.name.text))
        .chain(tree.named_types.keys().copied());
    names.map(|name| name.as_str()).chain(tree.constants.keys().copied())
}

pub struct KnownNames {
    declared: HashSet<&'static str>,
    /// The scalar parameters, in lower case.
    params: HashSet<String>,
}

impl KnownNames {
    pub fn of(program: &Program) -> Self {
        let tree = &program.tree;
        let scopes = [Scope::Program, Scope::Param, Scope::Block, Scope::Static];
        let params = tree.kernels().flat_map(|kernel| &kernel.params).map(|&param| tree.variable(param));
        let scalars = params.filter(|param| tree.types.pointee(param.ty).is_none());
        Self {
            declared: declared_names(program, &scopes).collect(),
            params: scalars.map(|param| param.name.text.to_lowercase()).collect(),
        }
    }

    /// `uses` counts how often the name occurs. A type is seldom misspelt twice in the same way.
    pub fn may_be_meant_by(&self, name: &str, uses: usize) -> bool {
        let is_near_type = || Type::built_ins().any(|ty| is_slip(name, &ty.to_string()));
        self.params.contains(&name.to_lowercase())
            || self.declared.iter().any(|known| is_slip(name, known))
            || (uses == 1 && !name.contains(char::is_uppercase) && is_near_type())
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
