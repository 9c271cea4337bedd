//! Turns each access such as `a[i]`, `*p += x` or `p->cell.xy = v` into one that the runtime may hold back.

use std::ops::Range;

use super::guard::{Form, Guard};
use super::origins::whole_object;
use super::writer::{Checked, Writer};
use crate::analysis::replay::site::{AccessKind, AccessSite, Site};
use crate::analysis::rewrite::Part;
use crate::source::syntax::{Access, AddressSpace, ExprId, ExprKind, Tree, Type, VariableId};

/// A cell of the shadow stands for no more bytes.
const COARSEST_GRAIN: usize = 16;

/// The private variable that the object is, or is a part of. No pointer leads there, so it needs no slot.
pub fn private_variable(tree: &Tree, object: ExprId) -> Option<VariableId> {
    tree.as_variable(whole_object(tree, object))
        .filter(|&id| tree.variable(id).address_space() == AddressSpace::Private)
}

/// How the runtime is to take an object of this type, and its grain.
pub fn form_of(ty: Type, size: Option<usize>) -> (Form, usize) {
    match ty {
        Type::Number(scalar, 3) => (Form::Lanes { picked: 0b111, size: scalar.size() }, scalar.size()),
        Type::Record(_) => (Form::Record, size.map_or(1, |size| 1 << size.trailing_zeros().min(2))),
        _ => (Form::Whole, size.unwrap_or(1).clamp(1, COARSEST_GRAIN)),
    }
}

/// With `is_peek`, the value only decides whether to go on to an atomic.
pub fn guard(writer: &mut Writer, access: &Access, is_peek: bool) {
    let (tree, part) = (writer.tree, Part::of(writer.tree, access.expr));
    let (form, grain) = match (&part.lanes, part.swizzles.last()) {
        (Some(lanes), _) => {
            let picked = lanes.picked.iter().map(|lane| 1 << lane).sum();
            (Form::Lanes { picked, size: lanes.size }, lanes.size)
        }
        // A compiler stores the whole vector for a lane that only the run can tell.
        (None, Some(_)) => (Form::Record, access.bytes.unwrap_or(1).min(4)),
        (None, None) if holds_vectors(writer, access.expr) => {
            (Form::Record, form_of(tree.type_of(access.expr), access.bytes).1)
        }
        (None, None) => form_of(tree.type_of(access.expr), access.bytes),
    };
    let guard = writer.guard(access, writer.origins.of_object(access.expr), form, grain);
    let site = writer.add_access(access.expr, AccessKind::Plain, Guard { is_atomic: is_peek, ..guard });

    let [at, whole, value, lane] =
        ["at", "whole", "value", "lane"].map(|name| format!("clplay_{name}{site}"));
    let object = format!("(*{at}){}", part.fields);
    let checked = Checked {
        site,
        address: writer.address(&format!("&{object}"), access.space),
        size: format!("sizeof {object}"),
        alignment: format!("__alignof__({object})"),
        start: writer.start_in(access.expr, access.space),
    };
    let is_arrow = tree.expr(part.holder).kind == ExprKind::Arrow;
    let (found, take) = if is_arrow { (tree.right(part.holder), "") } else { (part.holder, "&") };
    let swizzles: String = part.swizzles.iter().map(|&step| swizzle_text(tree, step, &lane)).collect();
    let lanes = part.swizzles.iter().filter(|&&step| tree.expr(step).kind == ExprKind::Index).count();
    let open = format!(
        "({{ __typeof__({take}({}) + 0) {at}; CLPLAY_VALUE_TYPE({object}) {whole}; {}",
        writer.plain(found),
        if lanes > 0 { format!("int {lane}; ") } else { String::new() },
    );
    let load = checked.read(&whole, &format!("{whole} = {object}"));
    let store = checked.write(&whole, &format!("{object}{swizzles} = {whole}{swizzles}"));
    let picked = format!("{whole}{swizzles}");
    match tree.parent(access.expr).filter(|_| access.writes) {
        None => writer.wrap(access.expr, &open, &format!("; {load}{picked}; }})")),
        Some(change) => {
            let (operator, load) = (tree.expr(change).token, if access.reads { load.as_str() } else { "" });
            let (start, sign) =
                (format!("; {load}CLPLAY_VALUE_TYPE({picked}) {value} = ("), tree.token(change).spelling());
            let middle = match tree.expr(change).kind {
                ExprKind::Assign => {
                    writer.edits.rewrite(operator, format!("{start}{picked} {sign}"));
                    String::new()
                }
                _ => {
                    writer.edits.rewrite(operator, "");
                    let is_prefix = operator < tree.expr(access.expr).start;
                    if is_prefix {
                        format!("{start}{sign}{picked}")
                    } else {
                        format!("{start}{picked}{sign}")
                    }
                }
            };
            writer.edits.wrap(
                without_brackets(writer, change),
                &open,
                &format!("{middle}); {store}{value}; }})"),
            );
        }
    }
    keep_only_the_pointer(writer, access.expr, found, &lane);
    writer.wrap(found, &format!("({at} = {take}("), "))");
}

/// Whether the object is a whole vector in arrays of such, of which a kernel may use only some lanes.
fn holds_vectors(writer: &Writer, object: ExprId) -> bool {
    let (types, ty) = (&writer.tree.types, writer.tree.type_of(object));
    let is_of_them = |&array: &VariableId| {
        let declared = writer.tree.variable(array).ty;
        std::iter::successors(Some(declared), |&own| types.pointee(own)).any(|own| types.get(own) == ty)
    };
    matches!(ty, Type::Number(_, 2 | 4..)) && writer.origins.of_object(object).arrays.iter().all(is_of_them)
}

fn swizzle_text(tree: &Tree, step: ExprId, lane: &str) -> String {
    match tree.expr(step).kind {
        ExprKind::Index => format!("[{lane}]"),
        _ => format!(".{}", tree.token(step).spelling()),
    }
}

/// The tokens of an assignment or a step, which the tree gives with any brackets around them.
fn without_brackets(writer: &Writer, change: ExprId) -> Range<u32> {
    let (operands, operator) = (writer.tree.operands(change), writer.tree.expr(change).token);
    let (first, last) = (writer.tokens(operands[0]), writer.tokens(operands[operands.len() - 1]));
    first.start.min(operator)..last.end.max(operator + 1)
}

/// Hides all that the access picks out of `found`. The subscript of a lane goes into the variable `lane`.
fn keep_only_the_pointer(writer: &mut Writer, mut id: ExprId, found: ExprId, lane: &str) {
    let tree = writer.tree;
    while id != found {
        let token = tree.expr(id).token;
        if tree.expr(id).kind == ExprKind::Index {
            let Type::Number(_, count) = tree.type_of(tree.left(id)) else { return };
            writer.edits.rewrite(token, format!(", {lane} = ("));
            writer
                .edits
                .rewrite(tree.expr(tree.right(id)).end, format!(") & {}", count.next_power_of_two() - 1));
            id = tree.left(id);
        } else {
            writer.edits.hide(token - 1..token + 1);
            id = tree.right(id);
        }
    }
}

/// Checks the subscripts that a slot cannot: those of private variables, of rows, and of members.
pub fn guard_subscripts(writer: &mut Writer, access: &Access) {
    let tree = writer.tree;
    let (is_private, mut id) = (private_variable(tree, access.expr).is_some(), access.expr);
    loop {
        let inner = match tree.expr(id).kind {
            ExprKind::Member => tree.right(id),
            ExprKind::Index => tree.address_in(id),
            _ => return,
        };
        let length = match tree.type_of(inner) {
            Type::Pointer(..) => return,
            Type::Number(_, lanes) => Some(lanes.to_string()),
            _ if !is_private && tree.as_variable(inner).is_some() => return,
            // A last member of one element is the old way to write an open length.
            Type::Array(_, Some(length)) if length > 1 || is_private => Some(length.to_string()),
            Type::Array(_, None) if is_private => {
                Some(format!("sizeof({0}) / sizeof *({0})", writer.plain(inner)))
            }
            _ => None,
        };
        if let Some(length) = length.filter(|_| tree.expr(id).kind == ExprKind::Index) {
            guard_subscript(writer, access, id, &length, is_private);
        }
        id = inner;
    }
}

fn guard_subscript(writer: &mut Writer, access: &Access, id: ExprId, length: &str, is_clamped: bool) {
    let tree = writer.tree;
    let index = if tree.address_in(id) == tree.left(id) { tree.right(id) } else { tree.left(id) };
    if tree.count(index).zip(length.parse::<usize>().ok()).is_some_and(|(index, length)| index < length) {
        return;
    }
    let origin = writer.origins.of_object(id);
    let site = writer.add(Site::Access(AccessSite {
        expr: id,
        reads: access.reads,
        writes: access.writes,
        kind: AccessKind::Subscript,
        origins: (!origin.is_unknown).then(|| origin.arrays.into_iter().collect()),
    }));
    let action = if access.writes { "CLPLAY_WRITE" } else { "CLPLAY_READ" };
    writer.wrap(
        index,
        &format!("clplay_subscript(clplay, {site}, {action}, {is_clamped}, {length}, ("),
        "))",
    );
}
