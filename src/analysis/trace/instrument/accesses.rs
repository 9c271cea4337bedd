//! Has each access to memory report its address. The access itself stays as it was written.

use super::arrays::memory_space;
use super::writer::{Path, Writer};
use crate::analysis::trace::site::{AccessSite, Site, SiteId};
use crate::source::syntax::{Access, AddressSpace, ExprId, ExprKind, Tree, Type};

/// Whether it may reach memory that work-items share.
pub fn is_traced(writer: &Writer, access: &Access) -> bool {
    match access.space {
        AddressSpace::Private => false,
        AddressSpace::Generic => writer.has_generic_pointers,
        _ => true,
    }
}

/// Whether it reads a constant that is no array, which a compiler puts into the code itself.
pub fn reads_plain_constant(tree: &Tree, access: &Access) -> bool {
    let variable = tree.as_variable(Part::of(tree, access.expr).holder).map(|id| tree.variable(id));
    variable.is_some_and(|variable| variable.is_const || variable.space == Some(AddressSpace::Constant))
}

/// `whole` is the expression that the user would call the access.
pub fn site(writer: &Writer, access: &Access, whole: ExprId) -> AccessSite {
    AccessSite {
        at: writer.locate(whole),
        space: memory_space(access.space),
        reads: access.reads,
        writes: access.writes,
        is_atomic: access.is_atomic,
        may_be_aligned: false,
        has_varying_index: false,
    }
}

/// For an access such as `a[i]`, `*p` or `p->cell.xy`.
pub fn instrument(writer: &mut Writer, access: &Access, has_varying_index: bool, path: Path) {
    let site =
        writer.add(Site::Access(AccessSite { has_varying_index, ..site(writer, access, access.expr) }));
    let Part { holder, fields, lanes } = Part::of(writer.tree, access.expr);
    // A lane has no address, and a pointer to a packed field would claim more alignment than it has.
    let object = format!("(*clplay_at{site}){fields}");
    let address = writer.address(&format!("&{object}"), access.space);
    let note = match lanes {
        Some(Lanes { offset, bytes }) => note(path, site, &format!("{address} + {offset}"), bytes, bytes),
        None => {
            note(path, site, &address, format_args!("sizeof {object}"), format_args!("__alignof__({object})"))
        }
    };
    if writer.tree.expr(holder).kind == ExprKind::Arrow {
        wrap_pointer(writer, writer.tree.right(holder), site, &note);
    } else {
        let open = format!("(*({{ __typeof__(&({})) clplay_at{site} = &(", writer.plain(holder));
        writer.edits.wrap(writer.tokens(holder), &open, &format!("); {note}; clplay_at{site}; }}))"));
    }
}

pub fn note(
    path: Path,
    site: SiteId,
    address: &str,
    size: impl std::fmt::Display,
    alignment: impl std::fmt::Display,
) -> String {
    format!("CLPLAY_NOTE({path}, {site}, {address}, CLPLAY_SHAPE({size}, {alignment}))")
}

/// The type of a pointer, or that which an array decays to.
pub fn pointer_type(writer: &Writer, pointer: ExprId) -> String {
    format!("__typeof__(({}) + 0)", writer.plain(pointer))
}

/// `note` finds the pointer in `clplay_at` with the site's number.
pub fn wrap_pointer(writer: &mut Writer, pointer: ExprId, site: SiteId, note: &str) {
    let open = format!("({{ {} clplay_at{site} = (", pointer_type(writer, pointer));
    writer.edits.wrap(writer.tokens(pointer), &open, &format!("); {note}; clplay_at{site}; }})"));
}

/// An access, taken apart into an object in memory and what is picked out of that.
struct Part {
    /// The object, or the `->` that follows a pointer to it.
    holder: ExprId,
    /// Such as `.cell.position`.
    fields: String,
    /// `None` for all of the last field.
    lanes: Option<Lanes>,
}

struct Lanes {
    offset: usize,
    bytes: usize,
}

impl Part {
    fn of(tree: &Tree, access: ExprId) -> Self {
        // Each step, with the type that it picks from.
        let (mut holder, mut steps) = (access, Vec::new());
        loop {
            let inner = match tree.expr(holder).kind {
                ExprKind::Member => tree.right(holder),
                ExprKind::Index if matches!(tree.type_of(tree.left(holder)), Type::Number(_, 2..)) => {
                    tree.left(holder)
                }
                ExprKind::Arrow => {
                    let pointee = tree.types.pointee(tree.expr(tree.right(holder)).ty).unwrap_or_default();
                    steps.push((holder, tree.types.get(pointee)));
                    break;
                }
                _ => break,
            };
            steps.push((holder, tree.type_of(inner)));
            holder = inner;
        }
        steps.reverse();
        let first_lane = steps.iter().position(|(_, from)| matches!(from, Type::Number(..)));
        let (fields, swizzles) = steps.split_at(first_lane.unwrap_or(steps.len()));
        let fields = fields.iter().map(|&(step, _)| format!(".{}", tree.token(step).spelling())).collect();
        Self { holder, fields, lanes: Lanes::of(tree, swizzles) }
    }
}

impl Lanes {
    /// The smallest aligned stretch of a vector that holds the lanes which the steps pick.
    fn of(tree: &Tree, steps: &[(ExprId, Type)]) -> Option<Self> {
        let &(_, Type::Number(scalar, count)) = steps.first()? else { return None };
        let mut lanes: Vec<usize> = (0..count).collect();
        for &(step, _) in steps {
            let picked = match tree.expr(step).kind {
                ExprKind::Index => vec![tree.count(tree.right(step))?],
                _ => swizzle(tree.token(step).spelling(), lanes.len())?,
            };
            lanes = picked.into_iter().filter_map(|lane| lanes.get(lane).copied()).collect();
        }
        let (first, last) = (*lanes.iter().min()?, *lanes.iter().max()?);
        let width = ((first ^ last) + 1).next_power_of_two();
        Some(Self { offset: first / width * width * scalar.size(), bytes: width * scalar.size() })
    }
}

/// The lanes that `.xy`, `.s01` or `.hi` picks of so many.
fn swizzle(name: &str, lanes: usize) -> Option<Vec<usize>> {
    let (all, half) = (0..lanes.next_power_of_two(), lanes.div_ceil(2));
    match (name, name.strip_prefix(['s', 'S'])) {
        ("lo", _) => Some(all.take(half).collect()),
        ("hi", _) => Some(all.skip(half).collect()),
        ("even" | "odd", _) => Some(all.skip(usize::from(name == "odd")).step_by(2).collect()),
        (_, Some(digits)) => digits.chars().map(|digit| Some(digit.to_digit(16)? as usize)).collect(),
        _ => name.chars().map(|letter| "xyzw".find(letter).or("rgba".find(letter))).collect(),
    }
}
