//! Guards the atomic functions, and works out what they have read and written.

use super::accesses::guard_subscripts;
use super::call::Call;
use super::guard::Form;
use super::origins::addressed_object;
use super::writer::{Checked, Writer};
use crate::analysis::replay::site::AccessKind;
use crate::data::Scalar;
use crate::source::syntax::{Access, ExprId, Type};

/// What an atomic does, whichever of its many names it is called by: `add`, `cmpxchg`, `load`.
pub fn operation(name: &str) -> &str {
    let name = name.trim_start_matches("atomic_").trim_start_matches("atom_").trim_start_matches("fetch_");
    name.trim_end_matches("_explicit").trim_end_matches("_strong").trim_end_matches("_weak")
}

pub fn guard(writer: &mut Writer, id: ExprId, access: &Access) {
    let (tree, call) = (writer.tree, Call::of(writer, id));
    let pointee = tree.types.pointee(tree.expr(access.expr).ty).map(|ty| tree.types.get(ty));
    let scalar = match pointee {
        Some(Type::Number(scalar, _) | Type::Atomic(scalar)) => scalar,
        _ => Scalar::UInt,
    };
    let operation = operation(call.name);
    let (kind, is_atomic) =
        if operation == "init" { (AccessKind::Plain, false) } else { (AccessKind::Atomic, true) };
    let origin = writer.origins.of_pointer(access.expr);
    let guard = writer.guard(&Access { is_atomic, ..*access }, origin, Form::Whole, scalar.size());
    let checked = Checked {
        site: writer.add_access(id, kind, guard),
        address: writer.address(&call.args[0], access.space),
        size: scalar.size().to_string(),
        alignment: scalar.size().to_string(),
        start: writer.start_in(access.expr, access.space),
    };
    if let Some(guard) = writer.guards.get_mut(&checked.site) {
        // What it stores does not depend on what was there, so it may be the first write.
        guard.reads &= !matches!(operation, "xchg" | "exchange");
    }
    if let Some(object) = addressed_object(tree, access.expr) {
        guard_subscripts(writer, &Access { expr: object, ..*access });
    }
    let [result, old, new] = ["result", "old", "new"].map(|name| call.variable(writer, name));
    let (was, becomes) = values(operation, &call, &result, &old);
    let (ty, has_result) = (scalar.name(), access.reads);
    let mut made =
        if has_result { format!("{result} = {}; {old} = {was}; ", call.text()) } else { call.text() + "; " };
    made += &format!("{new} = {becomes}; ");
    if access.reads {
        made += &(checked.after("FETCH", &old) + "; ");
    }
    if access.writes {
        made += &(checked.after("WRITE", &new) + "; ");
    }
    let (declared, value) = match operation {
        _ if !has_result => (String::new(), "(void)0"),
        // A loop that tries until it succeeds has to end.
        "compare_exchange" => (format!("bool {result} = true; "), result.as_str()),
        _ => (format!("__typeof__({}) {result} = 0; ", call.text()), result.as_str()),
    };
    let first = if operation == "init" { &call.args[1] } else { "0" };
    let before = checked.before(if access.writes { "WRITE" } else { "READ" }, &new);
    call.replace(
        writer,
        &format!("{ty} {old}, {new} = {first}; {declared}if ({before}) {{ {made}}} {value};"),
    );
}

/// What the memory held before the call, and what it holds afterwards.
fn values(operation: &str, call: &Call, result: &str, old: &str) -> (String, String) {
    let arg = |at: usize| call.args.get(at).map_or("0", String::as_str);
    let (first, second) = (arg(1), arg(2));
    let becomes = match operation {
        "compare_exchange" => return (format!("*{first}"), format!("{result} ? {second} : {old}")),
        "cmpxchg" => format!("{old} == {first} ? {second} : {old}"),
        "add" => format!("{old} + {first}"),
        "sub" => format!("{old} - {first}"),
        "inc" => format!("{old} + 1"),
        "dec" => format!("{old} - 1"),
        "and" => format!("{old} & {first}"),
        "or" => format!("{old} | {first}"),
        "xor" => format!("{old} ^ {first}"),
        "min" => format!("{first} < {old} ? {first} : {old}"),
        "max" => format!("{first} > {old} ? {first} : {old}"),
        "xchg" | "exchange" | "store" | "init" => first.to_owned(),
        "flag_test_and_set" => "1".to_owned(),
        "flag_clear" => "0".to_owned(),
        _ => old.to_owned(),
    };
    (result.to_owned(), becomes)
}
