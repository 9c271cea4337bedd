//! Has each access to memory report its address. The access itself stays as it was written.

use super::arrays::memory_space;
use super::writer::{Path, Writer};
use crate::analysis::rewrite::{Lanes, Part};
use crate::analysis::trace::site::{AccessSite, Site, SiteId};
use crate::source::syntax::{Access, AddressSpace, ExprId, ExprKind};

/// Whether it may reach memory that work-items share.
pub fn is_traced(writer: &Writer, access: &Access) -> bool {
    match access.space {
        AddressSpace::Private => false,
        AddressSpace::Generic => writer.has_generic_pointers,
        _ => true,
    }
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
    let Part { holder, fields, lanes, .. } = Part::of(writer.tree, access.expr);
    // A lane has no address, and a pointer to a packed field would claim more alignment than it has.
    let object = format!("(*clplay_at{site}){fields}");
    let address = writer.address(&format!("&{object}"), access.space);
    let note = match lanes {
        Some(lanes) => {
            let (offset, bytes) = aligned_stretch(&lanes);
            note(path, site, &format!("{address} + {offset}"), bytes, bytes)
        }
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

/// The offset and the size of the smallest aligned stretch of a vector that holds the lanes.
fn aligned_stretch(Lanes { picked, size }: &Lanes) -> (usize, usize) {
    let (first, last) = (picked[0], picked[picked.len() - 1]);
    let width = ((first ^ last) + 1).next_power_of_two();
    (first / width * width * size, width * size)
}
