//! Numbers the arrays whose bounds a work-item keeps. Kernels reuse each other's numbers.

use std::collections::{BTreeMap, BTreeSet};

use ustr::{Ustr, UstrMap, UstrSet};

use super::origins::Origins;
use crate::source::syntax::{AddressSpace, Function, Scope, Tree, Type, VariableId};

#[derive(Debug, Default)]
pub struct Slots {
    pub numbers: BTreeMap<VariableId, usize>,
    /// Those that mean the same in every launch come first.
    shared: Vec<VariableId>,
    of_kernels: UstrMap<Vec<VariableId>>,
}

impl Slots {
    pub fn assign(tree: &Tree, functions: &[&Function], origins: &Origins) -> Self {
        let named = functions.iter().flat_map(|own| tree.exprs_of(own)).filter_map(|id| tree.as_variable(id));
        let in_memory = named.filter(|&id| tree.variable(id).address_space() != AddressSpace::Private);
        let variables = in_memory.chain(origins.escaping.iter().copied()).filter(|&id| has_size(tree, id));
        let mut left: BTreeSet<VariableId> = variables.chain(origins.kernel_params.iter().copied()).collect();
        let called: UstrSet = functions.iter().flat_map(|own| &own.calls).map(|call| call.text).collect();
        let mut slots = Self::default();
        for kernel in functions.iter().filter(|own| own.is_kernel) {
            let is_own =
                |id: &VariableId| !called.contains(&kernel.name.text) || origins.kernel_params.contains(id);
            let own = tree.variable_ids(kernel).filter(|id| is_own(id) && left.remove(id));
            slots.of_kernels.insert(kernel.name.text, own.collect());
        }
        slots.shared = left.into_iter().collect();
        let own = slots.of_kernels.values().flat_map(|own| own.iter().zip(slots.shared.len()..));
        slots.numbers = slots.shared.iter().zip(0..).chain(own).map(|(&id, number)| (id, number)).collect();
        slots
    }

    /// At least one, since C has no empty arrays.
    pub fn count(&self) -> usize {
        (self.shared.len() + self.of_kernels.values().map(Vec::len).max().unwrap_or(0)).max(1)
    }

    /// What the slots hold in a launch of this kernel, from the first on.
    pub fn of_kernel(&self, kernel: Ustr) -> impl Iterator<Item = VariableId> {
        self.shared.iter().chain(self.of_kernels.get(&kernel).into_iter().flatten()).copied()
    }
}

/// Whether `sizeof` works on it, which it does not on a sampler or on an array that is only announced.
fn has_size(tree: &Tree, id: VariableId) -> bool {
    let variable = tree.variable(id);
    match tree.types.get(variable.ty) {
        _ if variable.scope == Scope::Undeclared => false,
        Type::Opaque | Type::Image | Type::Unknown | Type::Function(_) => false,
        Type::Array(_, None) if variable.scope == Scope::Program => {
            let mut later = tree.tokens.iter().skip_while(|&&token| token != variable.name);
            later.find(|token| token.is("=") || token.is(";")).is_some_and(|token| token.is("="))
        }
        _ => true,
    }
}
