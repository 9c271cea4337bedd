//! Guards the atomic functions, and works out what they have read and written.

use super::call::Call;
use super::guard::Form;
use super::writer::{Checked, Writer};
use crate::analysis::replay::site::AccessKind;
use crate::data::Scalar;
use crate::source::syntax::{Access, ExprId, ExprKind, Function, Tree, Type};

/// What an atomic does, whichever of its many names it is called by: `add`, `cmpxchg`, `load`.
fn operation(name: &str) -> &str {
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

/// Those that come to no harm from a stale look at their memory, since they compare again themselves.
pub fn comparing(tree: &Tree, function: &Function) -> Vec<ExprId> {
    let compares = |&id: &ExprId| {
        tree.expr(id).kind == ExprKind::Call
            && tree.accesses_by(id).any(|access| access.is_atomic)
            && matches!(operation(&tree.token(id).text), "cmpxchg" | "compare_exchange" | "min" | "max")
    };
    tree.exprs_of(function).filter(compares).collect()
}

/// Whether a plain read only prepares one of the `comparing` atomics: it is in the same array, and comes before
/// the atomic or in a loop with it, with no barrier between them.
pub fn is_peek(writer: &Writer, function: &Function, comparing: &[ExprId], access: &Access) -> bool {
    let (tree, read) = (writer.tree, writer.tree.expr(access.expr).token);
    let prepares = |&atomic: &ExprId| {
        let at = tree.expr(atomic).token;
        let mut statements = tree.statements_of(function).map(|id| tree.statement(id));
        let comes_first = if read < tree.expr(atomic).end {
            !writer.meetings.has_any_in(&(read..at))
        } else {
            statements.any(|own| {
                let holds_both = own.tokens.contains(&at) && own.tokens.contains(&read);
                own.kind.is_loop() && holds_both && !writer.meetings.has_any_in(&own.tokens)
            })
        };
        let (own, other) =
            (writer.origins.of_object(access.expr), writer.origins.of_pointer(tree.operands(atomic)[0]));
        comes_first && own.arrays == other.arrays
    };
    !access.writes && comparing.iter().any(prepares)
}
