//! The type of an expression, from those of its operands.

use super::built_ins::{self, RELATIONAL};
use super::id::ExprId;
use super::tree::{ExprKind, Tree};
use super::types::{AddressSpace, Type, TypeId};
use crate::data::Scalar;
use crate::text::is_among;

/// C's usual arithmetic conversions.
pub fn common(a: Scalar, b: Scalar) -> Scalar {
    let rank = |scalar: &Scalar| (scalar.is_float(), scalar.size(), !scalar.is_signed());
    [Scalar::Int, a, b].into_iter().max_by_key(rank).unwrap_or(Scalar::Int)
}

/// How many lanes `.xy`, `.s01` or `.hi` takes of so many.
fn swizzle_lanes(name: &str, lanes: usize) -> usize {
    match name {
        "lo" | "hi" | "even" | "odd" => lanes.div_ceil(2),
        _ => name.strip_prefix(['s', 'S']).unwrap_or(name).len().clamp(1, 16),
    }
}

impl Tree {
    pub fn type_of(&self, id: ExprId) -> Type {
        self.types.get(self.expr(id).ty)
    }

    /// For the kinds whose type follows from their operands. `truth` is that of a comparison of scalars.
    pub(super) fn infer(&mut self, id: ExprId, truth: TypeId) -> Option<TypeId> {
        let (kind, operator) = (self.expr(id).kind, self.token(id).spelling());
        if kind == ExprKind::Call {
            return self.built_in_result(operator, &self.operands(id));
        }
        let last = self.expr(self.right(id)).ty;
        match (kind, operator) {
            (ExprKind::Step | ExprKind::Comma, _) => Some(last),
            (ExprKind::Assign, _) => Some(self.expr(self.left(id)).ty),
            (ExprKind::Deref, _) => self.types.pointee(last),
            (ExprKind::AddressOf, _) => {
                Some(self.types.add(Type::Pointer(last, self.space_of(self.right(id)))))
            }
            (ExprKind::Unary, "!") => Some(self.truth_of(last, truth)),
            (ExprKind::Unary, _) => self.balanced(last, last),
            (ExprKind::Arrow, _) => self.member_type(self.types.pointee(last)?, operator),
            (ExprKind::Member, _) => self.member_type(last, operator),
            (ExprKind::Index, _) => match self.type_of(self.left(id)) {
                Type::Number(scalar, 2..) => Some(self.types.scalar(scalar)),
                _ => self.types.pointee(self.expr(self.address_in(id)).ty),
            },
            (ExprKind::Binary, "<" | ">" | "<=" | ">=" | "==" | "!=" | "&&" | "||") => {
                let operands = self.balanced(self.expr(self.left(id)).ty, last);
                Some(self.truth_of(operands.unwrap_or(last), truth))
            }
            (ExprKind::Binary, "<<" | ">>") => {
                let shifted = self.expr(self.left(id)).ty;
                self.balanced(shifted, shifted)
            }
            _ => match (self.pointer(self.left(id)), self.pointer(self.right(id))) {
                (Some(_), Some(_)) if kind == ExprKind::Binary => Some(self.types.scalar(Scalar::Long)),
                (Some(pointer), _) | (_, Some(pointer)) => Some(self.types.add(pointer)),
                (None, None) => self.balanced(self.expr(self.left(id)).ty, last).or(Some(last)),
            },
        }
    }

    /// Its type as a pointer, which an array decays to.
    pub(super) fn pointer(&self, id: ExprId) -> Option<Type> {
        match self.type_of(id) {
            pointer @ Type::Pointer(..) => Some(pointer),
            Type::Array(item, _) => Some(Type::Pointer(item, self.space_of(id))),
            _ => None,
        }
    }

    /// The operand of a subscript that is the array, since `i[a]` is `a[i]`.
    pub fn address_in(&self, index: ExprId) -> ExprId {
        let is_reversed = self.types.pointee(self.expr(self.right(index)).ty).is_some();
        if is_reversed { self.right(index) } else { self.left(index) }
    }

    /// Where the object that an expression stands for lies.
    pub fn space_of(&self, mut id: ExprId) -> AddressSpace {
        loop {
            let inner = match self.expr(id).kind {
                ExprKind::Variable(variable) => return self.variable(variable).address_space(),
                ExprKind::Index => self.address_in(id),
                ExprKind::Member | ExprKind::Deref | ExprKind::Arrow => self.right(id),
                _ => return AddressSpace::Private,
            };
            match self.type_of(inner) {
                Type::Pointer(_, space) => return space,
                _ => id = inner,
            }
        }
    }

    /// The type in which two numbers meet. A scalar takes a vector's.
    fn balanced(&mut self, a: TypeId, b: TypeId) -> Option<TypeId> {
        match (self.types.get(a), self.types.get(b)) {
            (Type::Number(_, 2..), _) => Some(a),
            (_, Type::Number(_, 2..)) => Some(b),
            (Type::Number(a, _), Type::Number(b, _)) => Some(self.types.scalar(common(a, b))),
            _ => None,
        }
    }

    /// Vectors compare to signed integers of their lanes' size.
    fn truth_of(&mut self, compared: TypeId, of_scalars: TypeId) -> TypeId {
        let Type::Number(scalar, lanes @ 2..) = self.types.get(compared) else { return of_scalars };
        let signed = [Scalar::Char, Scalar::Short, Scalar::Int, Scalar::Long][scalar.size().ilog2() as usize];
        self.types.add(Type::Number(signed, lanes))
    }

    fn member_type(&mut self, whole: TypeId, name: &str) -> Option<TypeId> {
        match self.types.get(whole) {
            Type::Number(scalar, lanes) => {
                Some(self.types.add(Type::Number(scalar, swizzle_lanes(name, lanes))))
            }
            _ => self.types.member(whole, name.into()),
        }
    }

    fn built_in_result(&mut self, name: &str, args: &[ExprId]) -> Option<TypeId> {
        let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
        let pointee = |at: usize| match self.types.get(self.types.pointee(self.expr(*args.get(at)?).ty)?) {
            Type::Number(scalar, _) | Type::Atomic(scalar) => Some(scalar),
            _ => None,
        };
        let lanes_of = |id: &ExprId| if let Type::Number(_, lanes) = self.type_of(*id) { lanes } else { 0 };
        // Of equals this takes the first, as in `ldexp(x, n)`.
        let widest = args.iter().rev().copied().max_by_key(lanes_of);
        let ty = if let Some(target) = after(&["convert_", "as_"]) {
            built_ins::named_type(target.split('_').next()?)?
        } else if let Some(lanes) = after(&["vload_half", "vloada_half"]) {
            Type::Number(Scalar::Float, lanes.parse().unwrap_or(1).min(16))
        } else if let Some(lanes) = after(&["vload"]) {
            Type::Number(pointee(1)?, lanes.parse().ok().filter(|lanes| *lanes <= 16)?)
        } else if let Some(kind) = after(&["read_image"]) {
            Type::Number(pixel_lane(kind)?, 4)
        } else if after(&["atomic_", "atom_"]).is_some() {
            Type::Number(pointee(0)?, 1)
        } else if after(&["get_global_", "get_local_", "get_group_", "get_num_groups", "get_enqueued_local"])
            .is_some()
        {
            Type::Number(Scalar::ULong, 1)
        } else if name == "get_image_dim" {
            Type::Number(Scalar::Int, 2)
        } else if after(&["get_"]).is_some() || is_among(name, "any all printf") {
            Type::Number(Scalar::Int, 1)
        } else if is_among(name, RELATIONAL) {
            return Some(self.truth_of(self.expr(widest?).ty, TypeId::INT));
        } else {
            match self.type_of(widest?) {
                Type::Number(scalar, _)
                    if is_among(name.trim_start_matches("fast_"), "dot length distance") =>
                {
                    Type::Number(scalar, 1)
                }
                Type::Number(scalar, _) if name.starts_with("shuffle") => {
                    Type::Number(scalar, lanes_of(args.last()?).max(1))
                }
                ty => ty,
            }
        };
        Some(self.types.add(ty))
    }
}

/// What follows `read_image` or `write_image`.
pub fn pixel_lane(kind: &str) -> Option<Scalar> {
    let kinds = [("f", Scalar::Float), ("i", Scalar::Int), ("ui", Scalar::UInt), ("h", Scalar::Half)];
    kinds.into_iter().find(|(own, _)| *own == kind).map(|(_, scalar)| scalar)
}
