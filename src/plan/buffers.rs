//! Settles each buffer's type, shape and first contents.

use std::sync::Arc;

use super::guess;
use super::materials::{Materials, Notes};
use super::scope::Scope;
use super::variant::{Buffer, Input, Rejection};
use crate::build::ParamKind;
use crate::data::{Array, Scalar, Type};
use crate::device::protocol::{ImageFormat, Memory};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::host::limits;
use crate::lang::directive::{Arg, Statement};
use crate::lang::expr::{self, Env, Expr, Tokens};
use crate::lang::init::{self, Recipe};
use crate::source::scan::ParamUse;
use crate::text::human;

/// What a parameter asks of the buffer that it is given.
pub struct Demand<'a> {
    pub name: &'a str,
    pub kind: &'a ParamKind,
    pub is_constant: bool,
    /// Merged over all kernels that take a buffer of this name, so that they get the same guess.
    pub usage: ParamUse,
    /// The size of the problem, for guessing.
    pub extent: &'a [usize],
}

/// A buffer that is not filled yet.
pub struct Draft {
    pub buffer: Buffer,
    pub init: Option<Expr>,
}

/// The place of text that the user did not write.
pub fn nowhere(text: &str) -> Location {
    Location::line("(guess)".into(), 1, text)
}

pub fn parse(text: &str) -> Result<Expr> {
    expr::expression(&mut Tokens::new(&nowhere(text)))
}

/// The type after `as`, for a `void *` or a buffer that only expressions use.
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

/// The shape that an `arg` states, or that its list or file implies.
pub fn stated_shape(arg: &Arg, ty: &Type, env: &Env, materials: &Materials) -> Result<Option<Vec<usize>>> {
    match (&arg.shape[..], &arg.init) {
        ([], Some(init)) => init::given_shape(init, ty, materials.context(env)),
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
    materials: &Materials,
) -> (Vec<usize>, &'static str) {
    let mut shape: Vec<usize> = demand.extent.iter().rev().copied().collect();
    if let Memory::Image(kind, _) = memory {
        let sides =
            if kind.dimensions() == shape.len() { shape } else { guess::default_extent(kind.dimensions()) };
        return (sides, "one per work-item");
    }
    let items = shape.iter().fold(1usize, |items, &side| items.saturating_mul(side));
    let room = if demand.is_constant {
        materials.program.device.constant_memory as usize / 4 / ty.size()
    } else {
        usize::MAX
    };
    match materials.lessons.lengths.get(demand.name) {
        Some(&needed) if needed > items.min(room) => {
            shape[0] = needed.div_ceil(items / shape[0]);
            (shape, "grown to fit the kernel's accesses")
        }
        _ if items > room => (vec![room.max(1)], "to fit constant memory"),
        _ => (shape, "one per work-item"),
    }
}

pub fn draft(
    demand: &Demand,
    scope: &Scope,
    env: &Env,
    materials: &Materials,
    notes: &mut Notes,
) -> Result<Draft> {
    let (name, arg) = (demand.name, scope.arg(demand.name));
    let (ty, memory, guessed_format) = element(demand.kind, arg, demand.usage)?;
    let stated = arg.map(|arg| stated_shape(arg, &ty, env, materials)).transpose()?.flatten();
    let mut guesses = Vec::new();
    let shape = stated.clone().unwrap_or_else(|| {
        let (shape, reason) = guessed_shape(demand, &ty, memory, materials);
        guesses.push(format!("{} elements, {reason}", human::join(&shape, "×")));
        shape
    });
    if let Memory::Image(kind, _) = memory
        && kind.dimensions() != shape.len()
    {
        let message = format!(
            "`{name}` is a {}-D image, but its size has {}",
            kind.dimensions(),
            human::plural(shape.len(), "number")
        );
        return Err(Diagnostic::input(message).at(arg.map(|arg| &arg.name)).hint(format!(
            "write `arg {name}[{}]`",
            ["DEPTH", "ROWS", "COLS"][3 - kind.dimensions()..].join(", ")
        )));
    }
    let mut init = arg.and_then(|arg| arg.init.clone());
    if let Some(init) = init.as_ref().filter(|_| memory == Memory::Pipe) {
        return Err(init
            .at
            .error("a pipe starts empty and takes no initializer")
            .hint("fill it with an earlier `run` step"));
    }
    // `arg x[n]` makes an output, unless no kernel could write it.
    let only_read = demand.usage.read && !demand.usage.written && !demand.usage.recast;
    if init.is_none() && memory != Memory::Pipe && (arg.is_none() || only_read) {
        let zeroed = materials
            .lessons
            .zeroed
            .contains(name)
            .then(|| ("zeros".to_owned(), "as it is read before it is written"));
        let items = demand.extent.iter().fold(1usize, |items, &side| items.saturating_mul(side));
        if let Some((text, reason)) =
            zeroed.or_else(|| guess::initializer(name, &ty, demand.usage, items, materials.approach().tactic))
        {
            guesses.push(format!("{text}, {reason}"));
            init = Some(parse(&text)?);
        }
    }
    guesses.extend(guessed_format.map(|format| format!("format {format}")));
    if !guesses.is_empty() {
        let sides = arg.filter(|arg| !arg.shape.is_empty()).map_or_else(
            || human::join(&shape, ", "),
            |arg| human::join(arg.shape.iter().map(Expr::text), ", "),
        );
        let format = guessed_format
            .or(arg.and_then(|arg| arg.format.as_ref()).map(Location::spelling))
            .map(|format| format!(" as {format}"));
        let directive = format!(
            "arg {name}[{sides}]{}{}",
            format.unwrap_or_default(),
            init.as_ref().map(|init| format!(" = {}", init.text())).unwrap_or_default()
        );
        notes.guess(format!("{name}: {}", guesses.join("; ")), directive);
    }
    let buffer = Buffer {
        name: name.to_owned(),
        final_name: name.to_owned(),
        ty,
        shape,
        memory,
        contents: None,
        usage: ParamUse::default(),
        may_change: false,
        is_scratch: memory == Memory::Pipe,
        is_length_guessed: stated.is_none(),
        is_unstated: arg.is_none(),
        view: None,
        at: arg.map(|arg| arg.name.clone()),
    };
    Ok(Draft { buffer, init })
}

/// Applies `scratch` and `view`, which speak of final names.
pub fn describe(buffer: &mut Buffer, scope: &Scope) {
    for statement in scope.statements() {
        match statement {
            Statement::Scratch(names) => {
                buffer.is_scratch |= names.iter().any(|name| name.spelling() == buffer.final_name)
            }
            Statement::View(name, view) if name.spelling() == buffer.final_name => buffer.view = Some(*view),
            _ => {}
        }
    }
}

/// Fills buffers on demand, each after those that its initializer reads.
pub struct Filler<'a> {
    pub drafts: &'a [Draft],
    pub scope: &'a Scope<'a>,
    pub materials: &'a Materials<'a>,
    pub notes: &'a mut Notes,
    /// The bytes of all buffers so far.
    pub total: u64,
    pub open: Vec<String>,
}

impl Filler<'_> {
    /// Puts the buffers that `expr` reads into `env`.
    pub fn fill_inputs_of(&mut self, expr: &Expr, env: &mut Env) -> Result<(), Rejection> {
        for name in expr.names() {
            if self.open.iter().any(|open| open == name) || self.open.len() > limits::NESTING {
                return Err(expr
                    .at
                    .error(format!("`{name}` is filled from itself"))
                    .hint("an initializer can only read other buffers")
                    .into());
            }
            self.fill(name, env)?;
        }
        Ok(())
    }

    /// Does nothing for a name that is no buffer with contents.
    pub fn fill(&mut self, name: &str, env: &mut Env) -> Result<(), Rejection> {
        let helper;
        let draft = match self.drafts.iter().find(|draft| draft.buffer.name == name) {
            _ if env.buffers.contains_key(name) => return Ok(()),
            Some(draft) => draft,
            None => {
                let Some(found) = self.helper(name, env)? else { return Ok(()) };
                helper = found;
                &helper
            }
        };
        let Some(init) = &draft.init else {
            env.outputs.push(name.to_owned());
            return Ok(());
        };
        self.open.push(name.to_owned());
        self.fill_inputs_of(init, env)?;
        self.open.pop();
        let (array, warning) = make(init, name, &draft.buffer.ty, &draft.buffer.shape, env, self.materials)?;
        self.notes.warnings.extend(warning);
        self.notes.inputs.push(Input { name: name.to_owned(), init: init.clone(), contents: array.clone() });
        env.buffers.insert(name.to_owned(), array);
        Ok(())
    }

    /// A buffer that no step of this variant is given, but that an expression reads.
    fn helper(&mut self, name: &str, env: &Env) -> Result<Option<Draft>, Rejection> {
        let Some(arg) = self.scope.arg(name).filter(|_| !env.knows(name)) else { return Ok(None) };
        let kind =
            self.materials.kind_of(name).unwrap_or_else(|| ParamKind::Buffer(Some(free_type(arg, env))));
        if matches!(kind, ParamKind::Value(_) | ParamKind::Sampler) {
            return Ok(None);
        }
        let demand = Demand {
            name,
            kind: &kind,
            is_constant: false,
            usage: ParamUse::default(),
            extent: &guess::default_extent(1),
        };
        let draft = draft(&demand, self.scope, env, self.materials, self.notes)?;
        super::fit::buffer(&draft.buffer, &mut self.total, &self.materials.program.device)?;
        Ok(Some(draft))
    }
}

/// The type of a buffer that is no kernel's parameter: the widest, and whole unless it is shown not to be.
pub fn free_type(arg: &Arg, env: &Env) -> Type {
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

pub fn make(
    init: &Expr,
    name: &str,
    ty: &Type,
    shape: &[usize],
    env: &Env,
    materials: &Materials,
) -> Result<(Arc<Array>, Option<Diagnostic>)> {
    let context = materials.context(env);
    let (array, warning) =
        materials.store.get_or_make(Recipe::identity(init, name, ty, shape, context), || {
            Recipe::new(init, &[name], ty, shape, context)?.fill(name)
        })?;
    // The directive may have moved since the warning was made.
    Ok((array, warning.map(|warning| Diagnostic { location: Some(init.at.clone()), ..warning })))
}
