//! What each expression reads and writes, in which address space and how wide.

use super::id::ExprId;
use super::tree::{ExprKind, Function, Tree};
use super::types::{AddressSpace, Type};
use super::typing::pixel_lane;
use crate::data::Scalar;

/// One access to a variable or to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The object, or the pointer or image that a built-in function is given.
    pub expr: ExprId,
    pub space: AddressSpace,
    /// `None` where the type is not known, or a function copies a whole range.
    pub bytes: Option<usize>,
    pub reads: bool,
    pub writes: bool,
    pub is_atomic: bool,
    /// For an image, the lanes that the pixel is read or written as.
    pub pixel: Option<Scalar>,
}

/// Built-in functions that give a second result through their last argument.
const WITH_SECOND_RESULT: [&str; 6] = ["fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"];

impl Tree {
    /// Those of the function's own code. A call of another function of the source is none.
    pub fn accesses(&self, function: &Function) -> impl Iterator<Item = Access> {
        self.exprs_of(function).flat_map(|id| self.accesses_by(id))
    }

    /// Those of one expression, without those of its operands.
    pub fn accesses_by(&self, id: ExprId) -> impl Iterator<Item = Access> + use<> {
        let found = match self.expr(id).kind {
            ExprKind::Call => self.built_in_accesses(id),
            _ => [self.access(id), None],
        };
        found.into_iter().flatten()
    }

    fn is_object(&self, mut id: ExprId) -> bool {
        loop {
            match self.expr(id).kind {
                ExprKind::Variable(_) | ExprKind::Deref | ExprKind::Arrow => return true,
                ExprKind::Index if self.types.pointee(self.expr(self.address_in(id)).ty).is_some() => {
                    return true;
                }
                ExprKind::Index => id = self.left(id),
                ExprKind::Member => id = self.right(id),
                _ => return false,
            }
        }
    }

    /// `a[i].x` is one access, and the row `a[i]` of a 2-D array is none.
    fn access(&self, id: ExprId) -> Option<Access> {
        let ty = self.expr(id).ty;
        let (reads, writes) = match self.parent(id).map(|parent| (parent, self.expr(parent).kind)) {
            _ if matches!(self.types.get(ty), Type::Array(..) | Type::Function(_) | Type::Image) => {
                return None;
            }
            Some((_, ExprKind::AddressOf | ExprKind::Member)) => return None,
            Some((index, ExprKind::Index))
                if self.left(index) == id && matches!(self.types.get(ty), Type::Number(_, 2..)) =>
            {
                return None;
            }
            Some((assign, ExprKind::Assign)) if self.left(assign) == id => (self.is_update(assign), true),
            Some((_, ExprKind::Step)) => (true, true),
            _ => (true, false),
        };
        self.is_object(id).then(|| Access {
            expr: id,
            space: self.space_of(id),
            bytes: self.types.size_of(ty),
            reads,
            writes,
            is_atomic: false,
            pixel: None,
        })
    }

    /// Whether an assignment is one like `+=`.
    pub fn is_update(&self, assign: ExprId) -> bool {
        !self.token(assign).is("=")
    }

    fn built_in_accesses(&self, call: ExprId) -> [Option<Access>; 2] {
        let name = self.token(call).spelling();
        if self.functions_by_name.contains_key(&self.token(call).text) {
            return [None, None];
        }
        let args = self.operands(call);
        let through = |at: usize, reads: bool, writes: bool| {
            let expr = *args.get(at)?;
            let (space, bytes) = match self.pointer(expr) {
                Some(Type::Pointer(item, space)) => (space, self.types.size_of(item)),
                _ => (AddressSpace::Global, None),
            };
            Some(Access { expr, space, bytes, reads, writes, is_atomic: false, pixel: None })
        };
        let times_lanes = |access: Access| {
            let digits = name.trim_matches(|c: char| !c.is_ascii_digit());
            Access {
                bytes: access.bytes.and_then(|bytes| bytes.checked_mul(digits.parse().unwrap_or(1))),
                ..access
            }
        };
        let whole_range = |access: Access| Access { bytes: None, ..access };
        match name.split_once("_image") {
            Some((verb @ ("read" | "write"), kind)) => [
                through(0, verb == "read", verb == "write")
                    .map(|access| Access { pixel: pixel_lane(kind), ..access }),
                None,
            ],
            _ if name.starts_with("vload") => [through(1, true, false).map(times_lanes), None],
            _ if name.starts_with("vstore") => [through(2, false, true).map(times_lanes), None],
            _ if name.starts_with("async_work_group") => {
                [through(0, false, true).map(whole_range), through(1, true, false).map(whole_range)]
            }
            _ if (name.starts_with("atomic_") || name.starts_with("atom_")) && !name.ends_with("_fence") => {
                let only_writes = ["atomic_store", "atomic_init", "atomic_flag_clear"]
                    .iter()
                    .any(|own| name.starts_with(own));
                let object = through(0, !only_writes, !name.starts_with("atomic_load"));
                let expected = if name.contains("compare_exchange") { through(1, true, true) } else { None };
                [object.map(|access| Access { is_atomic: true, ..access }), expected]
            }
            _ if WITH_SECOND_RESULT.contains(&name) => {
                [through(args.len().saturating_sub(1), false, true), None]
            }
            _ => [None, None],
        }
    }
}
