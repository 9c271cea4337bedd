//! The NDRange of a launch: stated, or guessed from the arguments and the kernel.

use super::binding::Binding;
use super::buffers::{self, stated_shape};
use super::context::{Notes, PlanContext};
use super::model::items;
use crate::build::ParamKind;
use crate::data::Type;
use crate::device::protocol::Launch;
use crate::diagnostic::Result;
use crate::guess::{self, Guessed};
use crate::lang::SizeKind;
use crate::lang::expr::Expr;
use crate::source::usage::ParamUse;

/// A buffer whose shape is stated.
struct Shaped<'a> {
    name: &'a str,
    shape: Vec<usize>,
    usage: ParamUse,
}

/// The sizes that the directives give one launch.
pub struct StatedRange {
    pub global: Option<Vec<usize>>,
    pub local: Option<Vec<usize>>,
    pub offset: Option<Vec<usize>>,
}

impl Binding<'_> {
    pub fn side(&self, side: &Expr, kind: SizeKind) -> Result<usize> {
        let (least, what) = match kind {
            SizeKind::Global => (1, "a global size"),
            SizeKind::Local => (1, "a local size"),
            SizeKind::Offset => (0, "an offset"),
        };
        self.env.count(side, least, what)
    }

    /// Takes the problem's size from `global`, or else from the stated arguments.
    pub(super) fn settle_extent(&mut self, context: &PlanContext) -> Result<()> {
        if let Some(global) = &self.site.sizes.global {
            let mut names = global.sides.iter().flat_map(|side| self.site.scope.names_behind(side));
            match global.sides.iter().map(|side| self.side(side, SizeKind::Global)).collect() {
                Ok(sides) => {
                    self.extent = sides;
                    return Ok(());
                }
                // The run may tell it.
                Err(_) if names.any(|name| self.is_buffer(name, context)) => {}
                Err(error) => return Err(error),
            }
        }
        let (mut scalars, mut buffers) = (Vec::new(), Vec::new());
        for (param, passed) in self.params() {
            let name = param.info.name.as_str();
            match &param.kind {
                ParamKind::Value(Type::Scalar(scalar)) if !scalar.is_float() => {
                    scalars.extend(self.stated_count(name, passed).map(|count| (name, count)));
                }
                ParamKind::Buffer(_) | ParamKind::Image(_) => {
                    let Some(arg) = self.buffer_name(param, passed)?.and_then(|own| self.site.scope.arg(own))
                    else {
                        continue;
                    };
                    let usage = self.usage.param(name);
                    let (ty, ..) = buffers::element(&param.kind, Some(arg), usage)?;
                    let mut shape = stated_shape(arg, &ty, &self.env, context)?;
                    let offset =
                        passed.and_then(Expr::offset).and_then(|own| self.env.count(&own, 1, "").ok());
                    if let (Some(shape), Some(offset)) = (&mut shape, offset) {
                        *shape = vec![items(shape).saturating_sub(offset).max(1)];
                    }
                    // With `as float` for a `float4 *`, a work-item takes four of its elements.
                    if let (Some([.., last]), ParamKind::Buffer(Some(own)), false) =
                        (shape.as_deref_mut(), &param.kind, usage.recast)
                    {
                        *last = (*last / own.size().div_ceil(ty.size())).max(1);
                    }
                    buffers.extend(shape.map(|shape| Shaped { name: arg.name.spelling(), shape, usage }));
                }
                _ => {}
            }
        }
        // A work-item usually writes one element, unless it only adds to a total.
        let rank = |buffer: &&Shaped| {
            (buffer.usage.written && !buffer.usage.atomic && !self.usage.uses_groups, items(&buffer.shape))
        };
        let shape = match buffers.iter().filter(|buffer| items(&buffer.shape) < 1 << 48).max_by_key(rank) {
            Some(best) if !best.usage.atomic || items(&best.shape) > 256 => {
                Some((best.name, &best.shape[..]))
            }
            _ => None,
        };
        (self.extent, self.extent_reason) = guess::extent(&self.usage, &self.extent, &scalars, shape);
        Ok(())
    }

    /// The value of an integer parameter, if it is known by now and not negative.
    fn stated_count(&self, name: &str, passed: Option<&Expr>) -> Option<usize> {
        let stated = passed.or_else(|| self.site.scope.arg(name)?.init.as_ref());
        let value = stated
            .and_then(|expr| self.env.number(expr).ok())
            .or_else(|| self.env.values.get(name)?.number())?;
        usize::try_from(value.int()).ok()
    }

    /// Guesses what is not stated.
    pub fn launch_without_arguments(
        &self,
        stage: usize,
        StatedRange { global, local, offset }: StatedRange,
        context: &PlanContext,
        notes: &mut Notes,
    ) -> Launch {
        let global = global.unwrap_or_else(|| self.extent.clone());
        let local = local.or_else(|| self.guess_local(&global, context, notes));
        let mut launch =
            Launch { kernel: self.site.kernel.clone(), stage, global, local, offset, arguments: Vec::new() };
        if self.site.sizes.global.is_none() {
            self.guess_global(&mut launch, context, notes);
        }
        launch
    }

    /// `None` leaves the choice to the driver.
    fn guess_local(&self, global: &[usize], context: &PlanContext, notes: &mut Notes) -> Option<Vec<usize>> {
        let is_auto = self.site.sizes.local.is_some();
        let (sides, reason) = match self.signature.info.required_group {
            // Some runtimes refuse to pick a size themselves when the kernel requires one.
            Some(sides) => (sides[..global.len()].to_vec(), "from reqd_work_group_size"),
            None if is_auto => return None,
            None => {
                guess::local_size(&self.usage, self.signature, global, &context.program.device, self.preset)?
            }
        };
        notes.guess(Guessed::Size { kind: SizeKind::Local, sides: sides.clone(), reason: reason.into() });
        Some(sides)
    }

    /// Makes whole groups of the problem's size, and starts the ids later if that has proved necessary.
    fn guess_global(&self, launch: &mut Launch, context: &PlanContext, notes: &mut Notes) {
        let mut reason = self.extent_reason.clone();
        if self.usage.is_serial {
            launch.global.fill(1);
            reason = "as the kernel asks for no id".into();
        }
        for (side, &local) in launch.global.iter_mut().zip(launch.local.iter().flatten()) {
            *side = side.checked_next_multiple_of(local).unwrap_or(*side);
        }
        notes.guess(Guessed::Size { kind: SizeKind::Global, sides: launch.global.clone(), reason });
        let margin = context.range_correction().margin;
        if launch.offset.is_none() && margin > 0 {
            let sides = launch.offset.insert(vec![margin; launch.global.len()]).clone();
            let reason = "as the kernel reaches before its own element".into();
            notes.guess(Guessed::Size { kind: SizeKind::Offset, sides, reason });
        }
    }
}
