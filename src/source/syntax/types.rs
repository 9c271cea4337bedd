//! The types of OpenCL C, each kept once.

use foldhash::HashMap;
use ustr::{Ustr, UstrMap};

use crate::data::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    Global,
    Constant,
    Local,
    Private,
    /// What a pointer without one points to: private memory in OpenCL C 1.2, and any later.
    Generic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// That of what did not parse, or was never declared.
    Unknown,
    Void,
    /// A scalar has one lane.
    Number(Scalar, usize),
    Atomic(Scalar),
    Pointer(TypeId, AddressSpace),
    Array(TypeId, Option<usize>),
    /// A position among the records.
    Record(usize),
    /// A `typedef`. What it stands for is never another.
    Alias(Ustr, TypeId),
    /// With its result.
    Function(TypeId),
    Image,
    /// A sampler, an event or the like.
    Opaque,
}

/// A struct or a union.
#[derive(Debug, Default)]
pub struct Record {
    pub tag: Option<Ustr>,
    pub is_union: bool,
    /// An anonymous struct or union has no name.
    pub members: Vec<(Option<Ustr>, TypeId)>,
    /// With the members of the anonymous ones.
    by_name: UstrMap<TypeId>,
    layout: Option<Layout>,
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    size: usize,
    alignment: usize,
}

#[derive(Debug)]
pub struct Types {
    /// A record's layout is kept with the record, which may be completed later.
    all: Vec<(Type, Option<Layout>)>,
    ids: HashMap<Type, TypeId>,
    records: Vec<Record>,
}

impl TypeId {
    pub const UNKNOWN: Self = Self(0);
    pub const INT: Self = Self(1);
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { all: Vec::new(), ids: HashMap::default(), records: Vec::new() };
        types.add(Type::Unknown);
        types.scalar(Scalar::Int);
        types
    }
}

impl Types {
    pub fn add(&mut self, ty: Type) -> TypeId {
        // Nearly every literal and index has this one.
        if ty == Type::Number(Scalar::Int, 1) && self.all.len() > 1 {
            return TypeId::INT;
        }
        if let Some(&known) = self.ids.get(&ty) {
            return known;
        }
        let aligned = |size: usize| Some(Layout { size, alignment: size });
        let layout = match ty {
            Type::Number(scalar, lanes) => aligned(scalar.size() * lanes.next_power_of_two()),
            Type::Atomic(scalar) => aligned(scalar.size()),
            Type::Pointer(..) => aligned(8),
            Type::Array(item, Some(len)) => {
                self.layout(item).and_then(|item| Some(Layout { size: item.size.checked_mul(len)?, ..item }))
            }
            _ => None,
        };
        let id = TypeId(self.all.len() as u32);
        self.all.push((ty, layout));
        self.ids.insert(ty, id);
        id
    }

    pub fn scalar(&mut self, scalar: Scalar) -> TypeId {
        self.add(Type::Number(scalar, 1))
    }

    /// As it was declared, which may be by a `typedef`.
    pub fn declared(&self, id: TypeId) -> Type {
        self.all[id.0 as usize].0
    }

    pub fn unaliased(&self, id: TypeId) -> TypeId {
        if let Type::Alias(_, target) = self.declared(id) { target } else { id }
    }

    /// Never an alias.
    pub fn get(&self, id: TypeId) -> Type {
        self.declared(self.unaliased(id))
    }

    /// What a pointer points to, or an array holds.
    pub fn pointee(&self, id: TypeId) -> Option<TypeId> {
        match self.get(id) {
            Type::Pointer(item, _) | Type::Array(item, _) => Some(item),
            _ => None,
        }
    }

    fn layout(&self, id: TypeId) -> Option<Layout> {
        match self.get(id) {
            Type::Record(record) => self.records[record].layout,
            _ => self.all[self.unaliased(id).0 as usize].1,
        }
    }

    /// In bytes, on a device with 64-bit addresses. It does not follow `#pragma pack` or a typedef's attributes.
    pub fn size_of(&self, id: TypeId) -> Option<usize> {
        self.layout(id).map(|layout| layout.size)
    }

    pub fn alignment_of(&self, id: TypeId) -> Option<usize> {
        self.layout(id).map(|layout| layout.alignment)
    }

    pub fn record(&self, id: TypeId) -> Option<&Record> {
        if let Type::Record(record) = self.get(id) { Some(&self.records[record]) } else { None }
    }

    pub fn member(&self, id: TypeId, name: Ustr) -> Option<TypeId> {
        self.record(id)?.by_name.get(&name).copied()
    }

    pub fn new_record(&mut self, tag: Option<Ustr>, is_union: bool) -> TypeId {
        self.records.push(Record { tag, is_union, ..Record::default() });
        self.add(Type::Record(self.records.len() - 1))
    }

    /// With an attribute such as `packed`, only the compiler knows the layout.
    pub fn complete(&mut self, id: TypeId, members: Vec<(Option<Ustr>, TypeId)>, has_attributes: bool) {
        let Type::Record(record) = self.get(id) else { return };
        let mut by_name = UstrMap::default();
        for &(name, ty) in &members {
            match (name, self.record(ty)) {
                (Some(name), _) => {
                    by_name.insert(name, ty);
                }
                (None, Some(anonymous)) => by_name.extend(&anonymous.by_name),
                (None, None) => {}
            }
        }
        let layout =
            if has_attributes { None } else { self.lay_out(&members, self.records[record].is_union) };
        let record = &mut self.records[record];
        (record.members, record.by_name, record.layout) = (members, by_name, layout);
    }

    fn lay_out(&self, members: &[(Option<Ustr>, TypeId)], is_union: bool) -> Option<Layout> {
        let (mut size, mut alignment) = (0usize, 1);
        for &(_, ty) in members {
            let member = self.layout(ty)?;
            let offset = if is_union { 0 } else { size.checked_next_multiple_of(member.alignment)? };
            size = size.max(offset.checked_add(member.size)?);
            alignment = alignment.max(member.alignment);
        }
        Some(Layout { size: size.checked_next_multiple_of(alignment)?, alignment })
    }
}
