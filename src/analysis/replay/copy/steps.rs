//! Has the debugger's copy report each statement, each test and each change of a private variable.

use super::origins::Origin;
use super::writer::Writer;
use crate::analysis::replay::site::{PROBE, Site, SiteId};
use crate::build::Program;
use crate::data::{self, Scalar};
use crate::source::syntax::{AddressSpace, ExprId, ExprKind, StmtId, Tree, Type, VariableId};

pub fn is_probe(tree: &Tree, id: ExprId) -> bool {
    tree.expr(id).kind == ExprKind::Call && tree.token(id).is(PROBE)
}

pub fn stop(writer: &mut Writer, id: StmtId) -> String {
    format!("CLPLAY_STEP({})", writer.add(Site::Stop(id)))
}

/// What to put around the test of an `if` or a loop.
pub fn test(writer: &mut Writer, id: StmtId) -> (String, String) {
    let (stop, site) = (stop(writer, id), writer.add(Site::Test(id)));
    let holds = format!("clplay_holds{site}");
    (format!("({{ {stop}; bool {holds} = ("), format!("); CLPLAY_TEST({site}, {holds}); {holds}; }})"))
}

/// The test itself, without the probes that have been put before it.
pub fn after_probes(tree: &Tree, test: ExprId) -> Vec<ExprId> {
    let mut parts = vec![test];
    while tree.expr(parts[0]).kind == ExprKind::Comma {
        parts.splice(..1, [tree.left(parts[0]), tree.right(parts[0])]);
    }
    let probes = parts.iter().take_while(|&&part| is_probe(tree, part)).count();
    if probes == 0 || probes == parts.len() { vec![test] } else { parts.split_off(probes) }
}

fn guard_pointer(writer: &mut Writer, site: SiteId, origin: Origin, space: AddressSpace) {
    let guard = writer.pointer_guard(origin, space);
    writer.guards.insert(site, guard);
}

/// A statement that reports the variable, or nothing for one without a value to show.
pub fn set(writer: &mut Writer, id: VariableId) -> String {
    let variable = writer.tree.variable(id);
    let (name, ty) = (variable.name.spelling(), writer.tree.types.get(variable.ty));
    let has_value = matches!(ty, Type::Number(..) | Type::Record(_) | Type::Array(..) | Type::Pointer(..));
    if !has_value || name.is_empty() || variable.address_space() != AddressSpace::Private {
        return String::new();
    }
    let site = writer.add(Site::Set(id));
    match ty {
        Type::Pointer(_, space) => {
            guard_pointer(writer, site, writer.origins.of_variable(id), space);
            format!("CLPLAY_SET_POINTER({site}, {}); ", writer.address(name, space))
        }
        Type::Number(..) => format!("CLPLAY_SET({site}, {name}); "),
        _ => format!("CLPLAY_SET_WHOLE({site}, {name}); "),
    }
}

/// For an assignment or a step that changes `variable`.
pub fn report_change(writer: &mut Writer, change: ExprId, variable: VariableId) {
    let (set, value) = (set(writer, variable), format!("clplay_set{}", writer.tree.expr(change).token));
    if !set.is_empty() {
        let open = format!("({{ {} {value} = (", writer.value_type(change));
        writer.wrap(change, &open, &format!("); {set}{value}; }})"));
    }
}

pub fn probe(writer: &mut Writer, call: ExprId) {
    let tree = writer.tree;
    let Some(asked) = tree.operands_backwards(call).next() else { return };
    let site = writer.add(Site::Probe(asked));
    let value = format!("clplay_probed{site}");
    let space = match tree.type_of(asked) {
        Type::Pointer(_, space) => Some(space),
        Type::Array(..) => Some(tree.space_of(asked)),
        _ => None,
    };
    let is_whole_array = tree.as_variable(asked).is_some() && matches!(tree.type_of(asked), Type::Array(..));
    let note = match space {
        Some(space) if is_whole_array => {
            let space = match space {
                AddressSpace::Global => "__global",
                AddressSpace::Constant => "__constant",
                AddressSpace::Local => "__local",
                _ => "__private",
            };
            format!("CLPLAY_NOTE_ARRAY({site}, {space}, {})", writer.plain(asked))
        }
        Some(space) => {
            guard_pointer(writer, site, writer.origins.of_pointer(asked), space);
            format!("clplay_note_pointer(clplay, {site}, {})", writer.address(&value, space))
        }
        None => format!("clplay_note(clplay, {site}, CLPLAY_TYPE_CODE({value}), &{value}, sizeof {value})"),
    };
    let open = format!(
        "({{ if (CLPLAY_RECORDS_PROBES) {{ clplay->probes++; {} {value} = ",
        writer.value_type(asked)
    );
    writer.wrap(call, &open, &format!("; clplay->probes--; {note}; }} }})"));
    writer.edits.rewrite(tree.expr(call).token, "");
}

/// The macro that gives a type's position among the built-in ones, counted from 1. Halves are left to the tree,
/// since they need a pragma.
pub fn type_codes(program: &Program) -> String {
    let exists = |ty: &data::Type| match ty.scalar() {
        Some(Scalar::Double) => program.device.has_macro("cl_khr_fp64"),
        scalar => scalar != Some(Scalar::Half),
    };
    let types = data::Type::built_ins().zip(1..).filter(|(ty, _)| exists(ty));
    let tests =
        types.map(|(ty, code)| format!("__builtin_types_compatible_p(__typeof__(x), {ty}) * {code} + "));
    format!("#define CLPLAY_TYPE_CODE(x) ({}0)\n", tests.collect::<String>())
}
