//! Settles each buffer's type, shape and first contents.

use super::Buffer;
use super::context::{Notes, PlanContext};
use super::model::items;
use super::reading::Reading;
use crate::build::ParamKind;
use crate::data::{Scalar, Type};
use crate::device::protocol::{ImageFormat, Memory};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::guess::{self, BufferGuess, Guessed, Initializer, Part};
use crate::lang::expr::{self, Env, Expr};
use crate::lang::{Arg, Scope, init};
use crate::source::usage::ParamUse;
use crate::text::human;

/// What a parameter asks of the buffer that it is given.
pub struct Demand<'a> {
    pub name: &'a str,
    /// Its name in the plan, which is another if a later `arg` replaces the buffer.
    pub planned_name: &'a str,
    pub kind: &'a ParamKind,
    pub is_constant: bool,
    /// Merged over all kernels that take a buffer of this name, so that they get the same guess.
    pub usage: ParamUse,
    /// The size of the problem, for guessing.
    pub extent: &'a [usize],
}

impl<'a> Demand<'a> {
    pub fn of_no_launch(name: &'a str, kind: &'a ParamKind, extent: &'a [usize]) -> Self {
        Self { name, planned_name: name, kind, is_constant: false, usage: ParamUse::default(), extent }
    }
}

/// A buffer that is not filled yet.
pub struct Draft {
    pub buffer: Buffer,
    pub init: Option<Expr>,
    pub reading: Reading,
}

pub fn is_memory(kind: &ParamKind) -> bool {
    matches!(kind, ParamKind::Buffer(_) | ParamKind::Image(_) | ParamKind::Pipe(_))
}

/// The type after `as`, for a pointer or a buffer that only expressions use.
pub fn stated_type(arg: Option<&Arg>) -> Result<Option<Type>> {
    let named = |name: &Location| {
        Type::named(name.spelling()).ok_or_else(|| {
            name.error(format!("`{}` is no built-in type", name.spelling()))
                .hint("name one such as float, int or uchar4")
        })
    };
    arg.and_then(|arg| arg.format.as_ref()).map(named).transpose()
}

/// The element type and kind of memory, and the name of the image format if it was guessed.
pub fn element(
    kind: &ParamKind,
    arg: Option<&Arg>,
    usage: ParamUse,
) -> Result<(Type, Memory, Option<&'static str>)> {
    let format = arg.and_then(|arg| arg.format.as_ref());
    match kind {
        ParamKind::Image(image) => {
            let is_from_png = arg
                .and_then(|arg| arg.init.as_ref())
                .is_some_and(|init| init.files().any(|path| path.to_lowercase().ends_with(".png")));
            let guessed = guess::image_format(usage, is_from_png);
            let name = format.map_or(guessed, Location::spelling);
            let names: Vec<String> = ImageFormat::all().map(|(name, _)| name).collect();
            let unknown = || {
                Diagnostic::input(format!("unknown image format `{name}`"))
                    .at(format)
                    .suggest(name, names.iter().map(String::as_str))
            };
            let (_, found) = ImageFormat::all().find(|(known, _)| known == name).ok_or_else(unknown)?;
            Ok((found.pixel(), Memory::Image(*image, found), format.is_none().then_some(guessed)))
        }
        ParamKind::Pipe(ty) => Ok((ty.clone(), Memory::Pipe, None)),
        ParamKind::Buffer(ty) | ParamKind::Local(ty) => Ok((
            stated_type(arg)?.or(ty.clone()).unwrap_or(Type::Scalar(Scalar::UChar)),
            Memory::Linear,
            None,
        )),
        ParamKind::Value(_) | ParamKind::Sampler => unreachable!("only memory parameters are given buffers"),
    }
}

/// The shape that an `arg` states, or that its list, file or text implies.
pub fn stated_shape(arg: &Arg, ty: &Type, env: &Env, context: &PlanContext) -> Result<Option<Vec<usize>>> {
    match (&arg.shape[..], &arg.init) {
        ([], Some(init)) => init::given_shape(init, ty, context.init_context(env)),
        ([], None) => Ok(None),
        (sides, _) => {
            sides.iter().map(|side| env.count(side, 1, "a buffer's length")).collect::<Result<_>>().map(Some)
        }
    }
}

fn guessed_shape(
    demand: &Demand,
    ty: &Type,
    memory: Memory,
    context: &PlanContext,
) -> (Vec<usize>, &'static str) {
    let mut shape: Vec<usize> = demand.extent.iter().rev().copied().collect();
    if let Memory::Image(kind, _) = memory {
        let sides =
            if kind.dimensions() == shape.len() { shape } else { guess::default_extent(kind.dimensions()) };
        return (sides, "one per work-item");
    }
    let items = items(&shape);
    let room = if demand.is_constant {
        context.program.device.constant_memory as usize / 4 / ty.size()
    } else {
        usize::MAX
    };
    match context.corrections.lengths.get(demand.planned_name) {
        Some(&needed) if needed > items.min(room) => {
            shape[0] = needed.div_ceil(items / shape[0]);
            (shape, "grown to fit the kernel's accesses")
        }
        _ if items > room => (vec![room.max(1)], "to fit constant memory"),
        _ => (shape, "one per work-item"),
    }
}

/// An initializer and why, or `None` for an output.
fn guessed_contents(
    demand: &Demand,
    ty: &Type,
    has_arg: bool,
    context: &PlanContext,
) -> Option<(Initializer, &'static str)> {
    let Demand { name, usage, extent, .. } = *demand;
    // `arg x[n]` makes an output, unless no kernel could write it.
    let is_only_read = usage.read && !usage.written && !usage.recast;
    if has_arg && !is_only_read {
        None
    } else if context.corrections.zeroed.contains(name) {
        Some((Initializer::Zeros, "as it is read before it is written"))
    } else {
        guess::initializer(name, ty, usage, items(extent), context.range_correction().preset)
    }
}

/// Refuses what an image or a pipe cannot be.
fn check_memory(name: &str, memory: Memory, shape: &[usize], arg: Option<&Arg>) -> Result<()> {
    match (memory, arg.and_then(|arg| arg.init.as_ref())) {
        (Memory::Image(kind, _), _) if kind.dimensions() != shape.len() => {
            let (wanted, given) = (kind.dimensions(), human::plural(shape.len(), "number"));
            let sides = ["DEPTH", "ROWS", "COLS"][3 - wanted..].join(", ");
            Err(Diagnostic::input(format!("`{name}` is a {wanted}-D image, but its size has {given}"))
                .at(arg.map(|arg| &arg.name))
                .hint(format!("write `arg {name}[{sides}]`")))
        }
        (Memory::Pipe, Some(init)) => Err(init
            .at
            .error("a pipe starts empty and takes no initializer")
            .hint("fill it with an earlier `run` step")),
        _ => Ok(()),
    }
}

pub fn draft(
    demand: &Demand,
    scope: &Scope,
    env: &Env,
    context: &PlanContext,
    notes: &mut Notes,
) -> Result<Draft> {
    let (name, arg) = (demand.name, scope.arg(demand.name));
    if let Some(null) = arg.and_then(|arg| arg.init.as_ref()).filter(|init| init.is_null()) {
        let error =
            null.at.error(format!("`{name}` is NULL, but a step or an expression needs its elements"));
        return Err(error.hint("pass NULL in the call instead, as in `run KERNEL(PARAMETER = NULL)`"));
    }
    let (ty, memory, guessed_format) = element(demand.kind, arg, demand.usage)?;
    let stated = arg.map(|arg| stated_shape(arg, &ty, env, context)).transpose()?.flatten();
    let (shape, shape_part) = match (&stated, arg) {
        (Some(shape), Some(arg)) if !arg.shape.is_empty() => {
            (shape.clone(), Part::Stated(human::join(arg.shape.iter().map(Expr::text), ", ")))
        }
        (Some(shape), _) => (shape.clone(), Part::Stated(human::join(shape, ", "))),
        (None, _) => {
            let (shape, reason) = guessed_shape(demand, &ty, memory, context);
            (shape.clone(), Part::Guessed((shape, reason)))
        }
    };
    check_memory(name, memory, &shape, arg)?;
    if let Some(init) = arg.filter(|arg| arg.shape.is_empty()).and_then(|arg| arg.init.as_ref()) {
        notes.warnings.extend(init::doubt_of_shape(init, &ty, context.init_context(env)));
    }
    let (init, contents) = match arg.and_then(|arg| arg.init.as_ref()) {
        Some(init) => (Some(init.clone()), Some(Part::Stated(init.text().to_owned()))),
        None if memory == Memory::Pipe => (None, None),
        None => {
            let guessed = guessed_contents(demand, &ty, arg.is_some(), context);
            (guessed.as_ref().map(|(init, _)| init.to_expr()), guessed.map(Part::Guessed))
        }
    };
    let stated_format =
        arg.and_then(|arg| arg.format.as_ref()).map(|format| Part::Stated(format.spelling().into()));
    let format = guessed_format.map(Part::Guessed).or(stated_format);
    let guess = BufferGuess { name: name.to_owned(), shape: shape_part, format, contents };
    if !guess.is_all_stated() {
        notes.guess(Guessed::Buffer(guess));
    }
    let buffer = Buffer {
        name: demand.planned_name.to_owned(),
        final_name: demand.planned_name.to_owned(),
        ty,
        shape,
        memory,
        contents: None,
        usage: ParamUse::default(),
        may_change: false,
        is_scratch: memory == Memory::Pipe || demand.planned_name != name,
        is_length_guessed: stated.is_none(),
        is_unstated: arg.is_none(),
        view: None,
        at: arg.map(|arg| arg.name.clone()),
    };
    Ok(Draft { buffer, init, reading: Reading { name: name.to_owned(), values: Default::default() } })
}

/// What stands for the parameter of a buffer that has none.
pub fn free_kind(arg: &Arg, env: &Env) -> ParamKind {
    ParamKind::Buffer(Some(free_type(arg, env)))
}

/// Bytes for a text; else the widest type, and whole unless it is shown not to be.
fn free_type(arg: &Arg, env: &Env) -> Type {
    if arg.is_text() {
        return Type::Scalar(Scalar::UChar);
    }
    let is_fractional = |part: &&Expr| match &part.kind {
        expr::Kind::Number(number) => number.is_float(),
        expr::Kind::Name(name) => env.values.get(name).map_or(
            !["i", "row", "col", "iota", "permutation", "zeros", "ones"].contains(&name.as_str()),
            |value| value.number().is_some_and(|number| number.is_float()),
        ),
        expr::Kind::Call(name, _) => !["range", "sorted", "min", "max", "random"].contains(&name.as_str()),
        _ => false,
    };
    Type::Scalar(if arg.init.iter().flat_map(Expr::descendants).any(|part| is_fractional(&part)) {
        Scalar::Double
    } else {
        Scalar::Long
    })
}

/// A buffer that no launch of this variant is given, but that an `arg` declares.
pub fn unpassed(
    name: &str,
    scope: &Scope,
    env: &Env,
    context: &PlanContext,
    notes: &mut Notes,
) -> Result<Option<Draft>> {
    let Some(arg) = scope.arg(name) else { return Ok(None) };
    let kind = context.kind_of(name).unwrap_or_else(|| free_kind(arg, env));
    if matches!(kind, ParamKind::Value(_) | ParamKind::Sampler) {
        return Ok(None);
    }
    draft(&Demand::of_no_launch(name, &kind, &guess::default_extent(1)), scope, env, context, notes).map(Some)
}
