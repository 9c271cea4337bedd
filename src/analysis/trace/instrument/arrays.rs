//! Has each group report where its arrays lie, so that an address can be turned into an offset.

use std::collections::BTreeSet;

use super::writer::Writer;
use crate::analysis::trace::site::{ArraySite, Param, Site};
use crate::results::profile::{ArrayShape, MemorySpace};
use crate::source::syntax::{
    AddressSpace, Function, Scope, Stmt, StmtKind, Tree, Type, TypeId, Variable, VariableId,
};

/// `None` for private memory, and where only the address can tell.
pub fn memory_space(space: AddressSpace) -> Option<MemorySpace> {
    match space {
        AddressSpace::Global => Some(MemorySpace::Global),
        AddressSpace::Constant => Some(MemorySpace::Constant),
        AddressSpace::Local => Some(MemorySpace::Local),
        AddressSpace::Private | AddressSpace::Generic => None,
    }
}

/// A kernel that the host has launched finds its row. One that another kernel has called keeps the caller's.
pub fn start_kernel(writer: &mut Writer, kernel: &Function) {
    let tree = writer.tree;
    let mut text = "if (clplay_row & CLPLAY_FROM_HOST) { CLPLAY_START(); ".to_owned();
    for (position, variable) in kernel.params.iter().map(|&id| tree.variable(id)).enumerate() {
        if let Type::Pointer(item, space) = tree.types.get(variable.ty)
            && let Some(memory) = memory_space(space)
            && !variable.name.text.is_empty()
        {
            let shape = shape(writer, variable, item);
            let param = Some(Param { kernel: kernel.name.spelling(), position });
            let site = writer.add(Site::Array(ArraySite { shape, space: memory, param }));
            text += &format!("CLPLAY_ARRAY({site}, {}, 0); ", writer.address(&variable.name.text, space));
        }
    }
    for variable in outer_variables(tree, kernel) {
        text += &report(writer, variable);
    }
    writer.edits.insert_before(tree.body(kernel).tokens.start + 1, &(text + "} "));
}

/// Those outside functions that the kernel can name, and that it or a helper uses.
fn outer_variables<'a>(tree: &'a Tree, kernel: &Function) -> Vec<&'a Variable> {
    let exprs = tree.reachable(&kernel.name.text).into_iter().flat_map(|function| tree.exprs_of(function));
    let used: BTreeSet<VariableId> = exprs.filter_map(|id| tree.as_variable(id)).collect();
    let is_hidden = |name| tree.variables_of(kernel).iter().any(|own| own.name.text == name);
    let visible =
        used.into_iter().filter(|&id| tree.is_declared_before(id, kernel)).map(|id| tree.variable(id));
    visible.filter(|own| own.scope == Scope::Program && !is_hidden(own.name.text)).collect()
}

/// Each is reported right after its declaration.
pub fn report_variables(writer: &mut Writer, kernel: &Function) {
    let tree = writer.tree;
    let statements = tree.statements_of(kernel).map(|id| tree.statement(id));
    let is_in_block =
        |own: &Stmt| own.parent.is_some_and(|outer| tree.statement(outer).kind == StmtKind::Block);
    let declarations: Vec<_> =
        statements.filter(|own| own.kind == StmtKind::Declaration && is_in_block(own)).collect();
    for variable in tree.variables_of(kernel) {
        let holds_it = |own: &&&Stmt| {
            tree.tokens[own.tokens.start as usize..own.tokens.end as usize].contains(&variable.name)
        };
        if memory_space(variable.address_space()).is_some()
            && let Some(declaration) = declarations.iter().find(holds_it)
        {
            let note = report(writer, variable);
            writer.edits.insert_at_end(declaration.tokens.end, &note);
        }
    }
}

/// Nothing for a sampler, or an array whose length is still open.
fn report(writer: &mut Writer, variable: &Variable) -> String {
    let is_whole = !matches!(writer.tree.types.get(variable.ty), Type::Opaque | Type::Unknown)
        && (variable.scope != Scope::Program || writer.tree.types.size_of(variable.ty).is_some());
    let (true, Some(space)) = (is_whole, memory_space(variable.address_space())) else {
        return String::new();
    };
    let (name, shape) = (variable.name.spelling(), shape(writer, variable, variable.ty));
    let site = writer.add(Site::Array(ArraySite { shape, space, param: None }));
    let address = writer.address(&format!("&{name}"), variable.address_space());
    format!(" CLPLAY_ARRAY({site}, {address}, sizeof {name}); ")
}

fn shape(writer: &Writer, variable: &Variable, mut ty: TypeId) -> ArrayShape {
    let types = &writer.tree.types;
    let mut sides = Vec::new();
    while let Type::Array(item, len) = types.get(ty) {
        sides.extend(len.map(|len| len as u64));
        ty = item;
    }
    ArrayShape {
        name: variable.name.spelling().to_owned(),
        declared_at: writer.program.unit.locate(variable.name),
        element: types.size_of(ty).unwrap_or(1).max(1) as u64,
        is_vector: matches!(types.get(ty), Type::Number(_, 2..)),
        sides,
    }
}
