//! Kernel signatures with every type resolved.
//!
//! Drivers name a parameter's type but leave typedefs and structs opaque. The parser knows their
//! fields' names; a generated kernel asks the device's own compiler for sizes, offsets and types.
//! It also asks for the constants of enums that the parser cannot be sure of.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Program;
use crate::data::{Field, Scalar, Type};
use crate::device::protocol::{ImageKind, KernelInfo, ParamInfo, Source, Space};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::limits;
use crate::source::syntax::{self, Record, Tree, TypeId};
use crate::text::human;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// A `global` or `constant` pointer. A `void *` has no type.
    Buffer(Option<Type>),
    Local(Option<Type>),
    Value(Type),
    Image(ImageKind),
    Sampler,
    Pipe(Type),
}

#[derive(Clone, Debug)]
pub struct Param {
    pub info: ParamInfo,
    pub kind: ParamKind,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub info: KernelInfo,
    pub params: Vec<Param>,
}

/// What a host has to know of a program.
#[derive(Clone, Debug)]
pub struct Interface {
    pub signatures: Vec<(KernelInfo, Result<Signature>)>,
    /// Those of its enums.
    pub constants: Vec<(&'static str, i128)>,
}

/// A type's outline, with the indices of the answers that fill it in.
#[derive(Debug)]
enum Shape {
    Known(Type),
    /// Its size, then its position among the built-in types.
    Plain(usize),
    Array {
        len: usize,
        item: Box<Shape>,
    },
    Struct {
        name: String,
        size: usize,
        members: Vec<Member>,
    },
}

#[derive(Debug)]
struct Member {
    name: &'static str,
    offset: usize,
    shape: Shape,
    /// It is in a union, behind the first member. So it is no field, though it may be another name for one.
    is_overlaid: bool,
}

/// The named members of a struct or union, with those of its anonymous ones.
fn named_members(tree: &Tree, record: &Record, is_overlaid: bool) -> Vec<(&'static str, TypeId, bool)> {
    let mut found = Vec::new();
    for (position, &(name, ty)) in record.members.iter().enumerate() {
        let is_overlaid = is_overlaid || (record.is_union && position > 0);
        match (name, tree.types.record(ty)) {
            (Some(name), _) => found.push((name.as_str(), ty, is_overlaid)),
            (None, Some(anonymous)) => found.extend(named_members(tree, anonymous, is_overlaid)),
            (None, None) => {}
        }
    }
    found
}

/// The questions about a program's types, as C expressions.
#[derive(Debug, Default)]
pub struct Probe {
    questions: Vec<String>,
    shapes: Vec<(String, Shape)>,
    /// Each with the index of its bits, which the answer whether it is negative follows.
    constants: Vec<(&'static str, usize)>,
}

/// The type that a parameter holds or points to.
fn element_name(param: &ParamInfo) -> String {
    let words = param.type_name.trim_end_matches('*').split_whitespace();
    human::join(
        words.filter(|word| {
            !matches!(
                word.trim_matches('_'),
                "const" | "volatile" | "global" | "local" | "constant" | "private" | "pipe"
            )
        }),
        " ",
    )
}

fn built_in(name: &str) -> Option<Type> {
    match name {
        "atomic_flag" => Some(Type::Scalar(Scalar::Int)),
        _ => Type::named(&name.replace("unsigned ", "u")),
    }
}

fn needs_probing(name: &str, program: &Program) -> bool {
    // The kernel that a compiler makes of a block has parameters whose types cannot be spelled.
    let is_spelled = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_ []".contains(c));
    let is_integer = name.contains("size") || name.contains("ptr");
    let is_opaque =
        name.ends_with("_t") && !is_integer && !program.tree.named_types.contains_key(&name.into());
    is_spelled && name != "void" && !is_opaque && built_in(name).is_none()
}

impl Probe {
    pub const KERNEL: &str = "clplay_probe";

    pub fn new(program: &Program, kernels: &[KernelInfo]) -> Self {
        let mut probe = Self::default();
        let mut seen = HashSet::new();
        for name in kernels.iter().flat_map(|kernel| &kernel.params).map(element_name) {
            if needs_probing(&name, program) && seen.insert(name.clone()) {
                let ty =
                    program.tree.named_types.get(&name.split('[').next().unwrap_or_default().trim().into());
                let value = format!("(*(__typeof__({name}) *)0)");
                let shape = probe.arrays(
                    &program.tree,
                    ty.copied().unwrap_or_default(),
                    name.matches('[').count(),
                    &value,
                    0,
                );
                probe.shapes.push((name, shape));
            }
        }
        for (&name, _) in program.tree.constants.iter().filter(|(_, value)| value.is_none()) {
            let bits = probe.ask(name.to_owned());
            probe.ask(format!("{name} < 0"));
            probe.constants.push((name, bits));
        }
        probe
    }

    /// How many numbers the probe's kernel writes. With none, it need not run.
    pub fn len(&self) -> usize {
        self.questions.len()
    }

    fn ask(&mut self, question: String) -> usize {
        self.questions.push(question);
        self.questions.len() - 1
    }

    /// `value` is a C expression, of so many `dimensions` of this type.
    fn arrays(&mut self, tree: &Tree, ty: TypeId, dimensions: usize, value: &str, depth: usize) -> Shape {
        if dimensions == 0 {
            return self.shape(tree, ty, value, depth);
        }
        Shape::Array {
            len: self.ask(format!("sizeof({value}) / sizeof({value}[0])")),
            item: Box::new(self.arrays(tree, ty, dimensions - 1, &format!("{value}[0]"), depth + 1)),
        }
    }

    fn shape(&mut self, tree: &Tree, ty: TypeId, value: &str, depth: usize) -> Shape {
        let can_go_on = depth < limits::NESTING && self.len() < 1 << 14;
        match (tree.types.get(ty), tree.types.record(ty)) {
            (syntax::Type::Atomic(scalar), _) => Shape::Known(Type::Scalar(scalar)),
            (syntax::Type::Array(item, _), _) if can_go_on => self.arrays(tree, item, 1, value, depth),
            (_, Some(record)) if can_go_on && !record.members.is_empty() => {
                let name = if let syntax::Type::Alias(name, _) = tree.types.declared(ty) {
                    Some(name)
                } else {
                    record.tag
                };
                let size = self.ask(format!("sizeof({value})"));
                let member = |(name, ty, is_overlaid): (&'static str, TypeId, bool)| Member {
                    name,
                    offset: self.ask(format!("__builtin_offsetof(__typeof__({value}), {name})")),
                    shape: self.shape(tree, ty, &format!("{value}.{name}"), depth + 1),
                    is_overlaid,
                };
                let members = named_members(tree, record, false).into_iter().map(member).collect();
                Shape::Struct { name: name.map_or("struct", |name| name.as_str()).to_owned(), size, members }
            }
            _ => {
                let size = self.ask(format!("sizeof({value})"));
                self.ask(format!("CLPLAY_TYPE_OF({value})"));
                Shape::Plain(size)
            }
        }
    }

    /// The user's source with the probe's kernel after it. Its id stays the same while only the
    /// bodies of functions change, so an ordinary edit needs no new probe.
    pub fn source(&self, program: &Program) -> Source {
        let exists = |ty: &Type| match ty {
            Type::Vector(Scalar::Half, _) => program.device.has_macro("cl_khr_fp16"),
            _ => ty.scalar() != Some(Scalar::Double) || program.device.has_macro("cl_khr_fp64"),
        };
        let tests = Type::built_ins()
            .zip(1..)
            .filter(|(ty, _)| exists(ty))
            .map(|(ty, code)| format!("__builtin_types_compatible_p(__typeof__(x), {ty}) ? {code} : "));
        let answers = self
            .questions
            .iter()
            .enumerate()
            .map(|(at, question)| format!("    clplay_answers[{at}] = {question};\n"));
        let pragmas = ["cl_khr_fp16", "cl_khr_fp64"]
            .into_iter()
            .filter(|name| program.device.has_macro(name))
            .map(|name| format!("#pragma OPENCL EXTENSION {name} : enable\n"));
        let probe = format!(
            "\n{}#define CLPLAY_TYPE_OF(x) ({}0)\n__kernel void {}(__global ulong *clplay_answers) {{\n{}}}\n",
            pragmas.collect::<String>(),
            tests.collect::<String>(),
            Self::KERNEL,
            answers.collect::<String>()
        );
        let mut hasher = DefaultHasher::new();
        (&probe, &program.flags, &program.options, program.device.index, &program.device.platform)
            .hash(&mut hasher);
        program
            .tree
            .outside(true)
            .chain(program.directive_lines())
            .flatten()
            .for_each(|token| token.text.hash(&mut hasher));
        let plain = program.source();
        Source { id: hasher.finish(), text: plain.text.between("", &probe), ..plain }
    }

    pub fn interface(&self, program: &Program, kernels: &[KernelInfo], answers: &[u64]) -> Interface {
        let known = program.tree.constants.iter().filter_map(|(&name, &value)| Some((name, value?)));
        let asked = self.constants.iter().filter_map(|&(name, at)| {
            let (bits, is_negative) = (*answers.get(at)?, *answers.get(at + 1)? != 0);
            Some((name, if is_negative { bits.cast_signed().into() } else { bits.into() }))
        });
        Interface {
            signatures: kernels
                .iter()
                .map(|kernel| (kernel.clone(), self.signature(kernel, answers)))
                .collect(),
            constants: known.chain(asked).collect(),
        }
    }

    fn signature(&self, kernel: &KernelInfo, answers: &[u64]) -> Result<Signature> {
        let param = |info: &ParamInfo| {
            let name = element_name(info);
            let unusable = || {
                Diagnostic::input(format!(
                    "clplay cannot pass `{}`, a {}, to `{}`",
                    info.name, info.type_name, kernel.name
                ))
                .hint("use numbers, vectors, structs, pointers to them, images, samplers or pipes")
            };
            let probed = || {
                self.shapes
                    .iter()
                    .find(|(known, _)| *known == name)
                    .and_then(|(_, shape)| shape.resolve(answers))
            };
            let ty = || {
                built_in(&name)
                    .or_else(probed)
                    .filter(|ty| (1..=limits::LANES_PER_ELEMENT).contains(&ty.lanes()))
                    .ok_or_else(unusable)
            };
            let pointee = || if name == "void" { Ok(None) } else { ty().map(Some) };
            let kind = match (info.space, ImageKind::named(&name)) {
                (_, Some(image)) => ParamKind::Image(image),
                _ if name == "sampler_t" => ParamKind::Sampler,
                _ if info.is_pipe => ParamKind::Pipe(ty()?),
                (Space::Private, _) => ParamKind::Value(ty()?),
                (Space::Local, _) => ParamKind::Local(pointee()?),
                _ => ParamKind::Buffer(pointee()?),
            };
            Ok(Param { info: info.clone(), kind })
        };
        Ok(Signature {
            info: kernel.clone(),
            params: kernel.params.iter().map(param).collect::<Result<_>>()?,
        })
    }
}

impl Shape {
    fn resolve(&self, answers: &[u64]) -> Option<Type> {
        let answer = |at: usize| usize::try_from(*answers.get(at)?).ok();
        Some(match self {
            Self::Known(ty) => ty.clone(),
            Self::Plain(size) => match answer(size + 1)?.checked_sub(1) {
                Some(position) => Type::built_ins().nth(position)?,
                // A bool, a pointer or the like is passed as plain bits.
                None => Type::Scalar(
                    Scalar::ALL
                        .into_iter()
                        .find(|scalar| !scalar.is_signed() && Some(scalar.size()) == answer(*size))?,
                ),
            },
            Self::Array { len, item } => {
                Type::Array(Box::new(item.resolve(answers)?), answer(*len).filter(|&len| len > 0)?)
            }
            Self::Struct { name, size, members } => {
                let mut fields: Vec<Field> = Vec::new();
                for Member { name, offset, shape, is_overlaid } in members {
                    let (name, offset, ty) = ((*name).to_owned(), answer(*offset)?, shape.resolve(answers));
                    if !is_overlaid {
                        fields.push(Field { name, offset, ty: ty?, aliases: Vec::new() });
                    } else if let Some(field) = fields
                        .iter_mut()
                        .find(|field| field.offset == offset && Some(&field.ty) == ty.as_ref())
                    {
                        field.aliases.push(name);
                    }
                }
                Type::Struct { name: name.clone(), size: answer(*size)?, fields }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::build::program::tests::program;

    #[test]
    fn a_type_without_a_name_is_not_asked_about() {
        let param = ParamInfo {
            name: String::new(),
            type_name: String::new(),
            space: Space::Private,
            is_read_only: false,
            is_pipe: false,
        };
        let kernel = KernelInfo { params: vec![param], ..KernelInfo::default() };
        assert_eq!(Probe::new(&program(""), &[kernel]).len(), 0);
    }

    proptest! {
        #![proptest_config(crate::host::seeded::config())]

        #[test]
        fn any_type_name_gives_a_sized_type_or_an_error(type_name in r"(float|4|\*|\[|\]|struct |T|Loop|unsigned |__global |é| ){0,5}", answers in prop::collection::vec(0..70u64, 0..12)) {
            let program = program("typedef struct { int a[2]; } T; typedef Loop Loop;");
            let kernel = KernelInfo { params: vec![ParamInfo { name: "p".into(), type_name, space: Space::Private, is_read_only: false, is_pipe: false }], ..KernelInfo::default() };
            match Probe::new(&program, std::slice::from_ref(&kernel)).signature(&kernel, &answers) {
                Ok(signature) => prop_assert!(matches!(&signature.params[0].kind, ParamKind::Value(ty) if ty.lanes() > 0)),
                Err(error) => prop_assert!(error.message.contains("`p`")),
            }
        }
    }
}
