//! Has each group report where its arrays lie, so that an address can be turned into an offset.

use super::writer::Writer;
use crate::analysis::trace::site::{ArraySite, Param, Site};
use crate::results::profile::{ArrayShape, MemorySpace};
use crate::source::syntax::{AddressSpace, Function, StmtKind, Type, TypeId, Variable};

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
    writer.edits.insert_before(tree.body(kernel).tokens.start + 1, &(text + "} "));
}

pub fn report_local_variables(writer: &mut Writer, function: &Function) {
    let tree = writer.tree;
    let declarations = tree.statements_of(function).map(|id| tree.statement(id));
    let declarations: Vec<_> = declarations.filter(|own| own.kind == StmtKind::Declaration).collect();
    for variable in tree.variables_of(function).iter().filter(|own| own.space == Some(AddressSpace::Local)) {
        let holds_it = |tokens: &std::ops::Range<u32>| {
            tree.tokens[tokens.start as usize..tokens.end as usize].contains(&variable.name)
        };
        let Some(declaration) = declarations.iter().find(|own| holds_it(&own.tokens)) else { continue };
        let shape = shape(writer, variable, variable.ty);
        let site = writer.add(Site::Array(ArraySite { shape, space: MemorySpace::Local, param: None }));
        let name = variable.name.spelling();
        let address = writer.address(&format!("&{name}"), AddressSpace::Local);
        let note = format!(" CLPLAY_ARRAY({site}, {address}, sizeof {name});");
        writer.edits.insert_at_end(declaration.tokens.end, &note);
    }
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
