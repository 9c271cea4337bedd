//! Has the built-in functions that touch memory report to the trace, and barriers too.

use std::collections::HashSet;

use super::accesses::{self, note, pointer_type, wrap_pointer};
use super::writer::{Path, Writer};
use crate::analysis::trace::site::{AccessSite, Site};
use crate::results::profile::MemorySpace;
use crate::source::syntax::{Access, ExprId, Function, StmtKind, Tree};

pub fn is_barrier(name: &str) -> bool {
    matches!(name, "barrier" | "work_group_barrier")
}

/// Whether it goes on with a value that depends on which work-item has come first.
pub fn uses_atomic_result(tree: &Tree, function: &Function) -> bool {
    let statements =
        tree.statements_of(function).filter(|&id| tree.statement(id).kind == StmtKind::Expression);
    let unused: HashSet<ExprId> = statements.flat_map(|id| tree.roots(id)).collect();
    let mut used = tree.exprs_of(function).filter(|id| !unused.contains(id));
    used.any(|id| tree.accesses_by(id).any(|access| access.is_atomic && access.reads && access.writes))
}

/// `accesses` are those of the call's arguments that are to be traced.
pub fn instrument(writer: &mut Writer, call: ExprId, accesses: &[Access], path: Path) {
    let name = writer.tree.token(call).spelling();
    match accesses {
        _ if is_barrier(name) => report_call(writer, call, Site::Barrier(writer.locate(call)), path),
        [image] if image.pixel.is_some() => {
            report_call(writer, call, Site::Image { at: writer.locate(call), writes: image.writes }, path)
        }
        [access] if name.starts_with("vload") || name.starts_with("vstore") => {
            vector(writer, call, access, path)
        }
        [to, from] if name.starts_with("async_") => copy(writer, call, [to, from], path),
        _ => accesses.iter().for_each(|access| through_pointer(writer, call, access, path)),
    }
}

fn report_call(writer: &mut Writer, call: ExprId, site: Site, path: Path) {
    let site = writer.add(site);
    writer.edits.wrap(writer.tokens(call), &format!("(CLPLAY_PASS({path}, {site}), "), ")");
}

/// An atomic, or a function that gives a second result.
fn through_pointer(writer: &mut Writer, call: ExprId, access: &Access, path: Path) {
    let site = writer.add(Site::Access(accesses::site(writer, access, call)));
    let (address, size) =
        (writer.address(&format!("clplay_at{site}"), access.space), format!("sizeof *clplay_at{site}"));
    wrap_pointer(writer, access.expr, site, &note(path, site, &address, &size, &size));
}

/// Makes `vload4(i, p)` into `vload4(0, p + 4 * i)`, so that the address is at hand.
fn vector(writer: &mut Writer, call: ExprId, access: &Access, path: Path) {
    let (name, [.., offset, pointer]) = (writer.tree.token(call).spelling(), &writer.tree.operands(call)[..])
    else {
        return;
    };
    let site =
        writer.add(Site::Access(AccessSite { may_be_aligned: true, ..accesses::site(writer, access, call) }));
    let lanes: usize = name.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(1);
    let stride = if name.contains("a_half") { lanes.next_power_of_two() } else { lanes };
    // Without `cl_khr_fp16`, a `half` cannot be named by `*`.
    let lane = if name.contains("_half") { "2".to_owned() } else { format!("sizeof *clplay_at{site}") };
    let address = writer.address(&format!("clplay_at{site}"), access.space);
    let note = note(path, site, &address, format_args!("{lanes} * {lane}"), &lane);
    let pointer_type = pointer_type(writer, *pointer);
    // The comma between the two arguments becomes an operator.
    writer.edits.wrap(
        writer.tokens(*offset).start..writer.tokens(*pointer).end,
        &format!(
            "0, ({{ size_t clplay_offset{site}; {pointer_type} clplay_at{site} = (clplay_offset{site} = "
        ),
        &format!("); clplay_at{site} += {stride} * clplay_offset{site}; {note}; clplay_at{site}; }})"),
    );
}

/// The call keeps each argument in a variable on its way.
fn copy(writer: &mut Writer, call: ExprId, sides: [&Access; 2], path: Path) {
    let (args, number) = (writer.tree.operands(call), writer.sites.len());
    let [to, from, count, stride] =
        ["to", "from", "count", "stride"].map(|name| format!("clplay_{name}{number}"));
    let (mut declared, mut notes) = (format!("size_t {count}, {stride} = 1; "), String::new());
    for (access, pointer) in sides.into_iter().zip([&to, &from]) {
        let site = accesses::site(writer, access, call);
        // A stride is that of global memory, whichever way the copy goes.
        let stride = if site.space == Some(MemorySpace::Global) { &stride } else { "1" };
        let (site, address) = (writer.add(Site::Access(site)), writer.address(pointer, access.space));
        declared += &format!("{} {pointer}; ", pointer_type(writer, access.expr));
        notes += &format!("CLPLAY_COPY({path}, {site}, {address}, sizeof *{pointer}, {stride}, {count}); ");
    }
    let open = format!("({{ {declared}event_t clplay_event{number} = ");
    writer.edits.wrap(writer.tokens(call), &open, &format!("; {notes}clplay_event{number}; }})"));
    for (&arg, variable) in args[..args.len() - 1].iter().zip([&to, &from, &count, &stride]) {
        writer.edits.wrap(writer.tokens(arg), &format!("{variable} = ("), ")");
    }
}
