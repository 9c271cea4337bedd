//! The guarded copy while it is being written, with the sites so far.

use std::collections::BTreeMap;
use std::ops::Range;

use ustr::Ustr;

use super::guard::{Form, Guard};
use super::meetings::Meetings;
use super::origins::{Origin, Origins};
use super::slots::Slots;
use crate::analysis::replay::site::{AccessKind, AccessSite, Site, SiteId};
use crate::analysis::rewrite::{self, Edits};
use crate::source::syntax::{Access, AddressSpace, ExprId, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Check,
    Debug,
}

pub struct Writer<'a> {
    pub tree: &'a Tree,
    pub purpose: Purpose,
    pub origins: Origins<'a>,
    pub slots: Slots,
    pub meetings: Meetings,
    pub has_generic_pointers: bool,
    /// Whether a pointer of unknown origin may rightly lead to memory that has no slot.
    pub has_unlisted_memory: bool,
    /// The one in hand.
    pub function: Ustr,
    pub edits: Edits<'a>,
    pub sites: Vec<Site>,
    pub guards: BTreeMap<SiteId, Guard>,
}

impl Writer<'_> {
    pub fn add(&mut self, site: Site) -> SiteId {
        self.sites.push(site);
        self.sites.len() - 1
    }

    /// `whole` is the expression that the user would call the access.
    pub fn add_access(&mut self, whole: ExprId, kind: AccessKind, guard: Guard) -> SiteId {
        let origins = (!guard.origin.is_unknown).then(|| guard.origin.arrays.iter().copied().collect());
        let site = self.add(Site::Access(AccessSite {
            expr: whole,
            reads: guard.reads,
            writes: guard.writes,
            kind,
            origins,
        }));
        self.guards.insert(site, guard);
        site
    }

    /// For a pointer that is only looked at.
    pub fn pointer_guard(&self, origin: Origin, space: AddressSpace) -> Guard {
        let has_no_slot = origin.arrays.iter().any(|array| !self.slots.numbers.contains_key(array));
        let may_be_elsewhere = self.has_unlisted_memory || space == AddressSpace::Constant;
        Guard {
            function: self.function,
            space: if space == AddressSpace::Generic && !self.has_generic_pointers {
                AddressSpace::Private
            } else {
                space
            },
            may_be_unlisted: has_no_slot || origin.is_unknown && may_be_elsewhere,
            origin,
            form: Form::Whole,
            reads: false,
            writes: false,
            is_atomic: false,
            grain: 1,
        }
    }

    pub fn guard(&self, access: &Access, origin: Origin, form: Form, grain: usize) -> Guard {
        let Access { reads, writes, is_atomic, .. } = *access;
        Guard { form, reads, writes, is_atomic, grain, ..self.pointer_guard(origin, access.space) }
    }

    pub fn tokens(&self, id: ExprId) -> Range<u32> {
        self.tree.expr(id).start..self.tree.expr(id).end
    }

    pub fn wrap(&mut self, id: ExprId, open: &str, close: &str) {
        self.edits.wrap(self.tokens(id), open, close);
    }

    pub fn plain(&self, id: ExprId) -> String {
        self.edits.plain(self.tokens(id))
    }

    /// An array's is that of a pointer.
    pub fn value_type(&self, id: ExprId) -> String {
        format!("__typeof__(((void)0, {}))", self.plain(id))
    }

    pub fn address(&self, pointer: &str, space: AddressSpace) -> String {
        rewrite::address(pointer, space, self.has_generic_pointers)
    }

    /// Where the array starts that the pointers in `id` lead to, or else 0.
    pub fn start_in(&self, id: ExprId, space: AddressSpace) -> String {
        let start = self.origins.start_in(id).map(|pointer| self.address(&self.plain(pointer), space));
        start.unwrap_or_else(|| "0".to_owned())
    }
}

/// The code that makes one access, if the runtime lets it.
pub struct Checked {
    pub site: SiteId,
    pub address: String,
    pub size: String,
    pub alignment: String,
    pub start: String,
}

impl Checked {
    /// `statement` reads into the variable `value`.
    pub fn read(&self, value: &str, statement: &str) -> String {
        format!("if ({}) {{ {statement}; {}; }} ", self.before("READ", value), self.after("READ", value))
    }

    pub fn write(&self, value: &str, statement: &str) -> String {
        format!("if ({}) {{ {statement}; {}; }} ", self.before("WRITE", value), self.after("WRITE", value))
    }

    pub fn before(&self, action: &str, value: &str) -> String {
        let Self { site, address, size, alignment, start } = self;
        format!(
            "CLPLAY_BEFORE({site}, CLPLAY_{action}, {address}, CLPLAY_SHAPE({size}, {alignment}), {start}, &{value})"
        )
    }

    pub fn after(&self, action: &str, value: &str) -> String {
        format!("CLPLAY_AFTER({}, CLPLAY_{action}, {}, &{value}, {})", self.site, self.address, self.size)
    }
}
