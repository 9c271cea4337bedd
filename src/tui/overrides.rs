//! The directives that keys stand for, such as doubling the global size.

use std::collections::HashSet;

use crate::data::Number;
use crate::diagnostic::{Diagnostic, Result};
use crate::guess;
use crate::lang::expr::Expr;
use crate::lang::{Key, Script, SizeKind};
use crate::plan::{Knob, Plan};
use crate::text::human;

/// The numbers of a variant that keys can change.
pub struct Controls {
    global: Vec<usize>,
    local: Option<Vec<usize>>,
    pub knobs: Vec<Knob>,
    /// The knobs that the global and the local size follow.
    range_knobs: [Option<Knob>; 2],
}

impl Controls {
    /// `pending` are the overrides that have not run yet. They count, so that keys pressed in quick
    /// succession add up.
    pub fn of(plan: &Plan, pending: &[String]) -> Self {
        let launch = plan.first_launch();
        let (global, local) = (launch.global.clone(), launch.local.clone());
        let mut controls =
            Self { global, local, knobs: plan.knobs.clone(), range_knobs: plan.range_knobs.clone() };
        for script in pending.chunks(1).filter_map(|line| Script::of_overrides(line).ok()) {
            controls.anticipate(&script, plan);
        }
        controls
    }

    fn anticipate(&mut self, script: &Script, plan: &Plan) {
        let section = script.shared();
        let number = |expr: &Expr| plan.env.number(expr).ok();
        let sides = |sides: &[Expr]| {
            let sides: Vec<usize> = sides.iter().filter_map(number).map(|side| side.int() as usize).collect();
            (!sides.is_empty()).then_some(sides)
        };
        if let Some(global) = section.sizes.global.as_ref().and_then(|size| sides(&size.sides)) {
            self.global = global;
        }
        if let Some(local) = section.sizes.local.as_ref().and_then(|size| sides(&size.sides)) {
            self.local = Some(local);
        }
        let defined =
            section.scope.definitions.iter().map(|definition| (definition.name(), definition.values.first()));
        let passed = section.scope.args.iter().map(|arg| (arg.name.spelling(), arg.init.as_ref()));
        for (name, value) in defined.chain(passed) {
            let Some(value) = value.and_then(number) else { continue };
            let knobs = self.knobs.iter_mut().chain(self.range_knobs.iter_mut().flatten());
            knobs.filter(|knob| knob.name == name).for_each(|knob| knob.value = value);
        }
    }

    pub fn scale_global(&self, direction: isize) -> Result<String> {
        resized(SizeKind::Global, &self.global, self.range_knobs[0].as_ref(), direction)
    }

    pub fn scale_local(&self, direction: isize) -> Result<String> {
        match &self.local {
            Some(local) => resized(SizeKind::Local, local, self.range_knobs[1].as_ref(), direction),
            // The driver does not tell what it chose, so this starts from a usual size.
            None => Ok(format!("local {}", human::join(guess::usual_group(&self.global), ", "))),
        }
    }
}

fn set(knob: &Knob, value: Number) -> String {
    let text = match value {
        Number::Int(whole) => usize::try_from(whole).map_or_else(|_| whole.to_string(), human::count),
        Number::Float(value) => format!("{value:?}"),
    };
    format!("{} {} = {text}", knob.kind.word(), knob.name)
}

fn doubled(size: usize, direction: isize) -> Result<usize> {
    let scaled = if direction > 0 { size.saturating_mul(2) } else { size / 2 };
    if scaled == 0 { Err(Diagnostic::note("it is as small as it can be")) } else { Ok(scaled) }
}

/// Doubles the smallest side or halves the largest, so that a square stays near to one.
fn resized(kind: SizeKind, sides: &[usize], knob: Option<&Knob>, direction: isize) -> Result<String> {
    if let Some((knob, Ok(size))) = knob.map(|knob| (knob, usize::try_from(knob.value.int()))) {
        return Ok(set(knob, doubled(size, direction)?.into()));
    }
    let mut sides = sides.to_vec();
    let side = if direction > 0 { sides.iter_mut().min() } else { sides.iter_mut().max() };
    if let Some(side) = side {
        *side = doubled(*side, direction)?;
    }
    Ok(format!("{} {}", kind.word(), human::join(sides.into_iter().map(human::count), ", ")))
}

/// Small integers step by one, powers of two double, and the rest move by about a tenth.
pub fn step(knob: &Knob, direction: isize) -> String {
    // Stepping down from 10 takes 9's step, so that up and down undo each other.
    let size =
        knob.value.float().abs() * if (direction < 0) == (knob.value.float() > 0.0) { 0.999 } else { 1.0 };
    let digit = if size > 0.0 { size.log10().floor() as i32 } else { -1 };
    set(
        knob,
        match knob.value {
            Number::Int(value)
                if value >= 16 && value.count_ones() == 1 && (value, direction) != (16, -1) =>
            {
                Number::Int(if direction > 0 { value.saturating_mul(2) } else { value / 2 })
            }
            Number::Int(value) => {
                Number::Int(value + direction as i128 * 10i128.pow((digit - 1).clamp(0, 30) as u32))
            }
            Number::Float(value) => {
                let stepped = value + direction as f64 * 10f64.powi(digit - i32::from(size >= 1.0));
                Number::Float(format!("{stepped:.9e}").parse().unwrap_or(stepped))
            }
        },
    )
}

/// Adds directives to the overrides, dropping those that they replace.
pub fn add(overrides: &[String], lines: &[String]) -> Result<Vec<String>> {
    let mut all = [overrides, lines].concat();
    let script = Script::of_overrides(&all).map_err(|mut errors| errors.remove(0))?;
    // Line numbers are positions only while each item is one line.
    if all.iter().any(|item| item.lines().count() != 1) {
        return Ok(all);
    }
    let shared = script.shared();
    let definitions = shared.scope.definitions.iter();
    // `let n = 2 * n` needs the line that it builds on.
    let relative: HashSet<usize> =
        definitions.filter(|own| own.uses().any(|name| name == own.name())).map(|own| own.at.line).collect();
    let replacing = shared
        .lines
        .iter()
        .filter(|line| line.at.line > overrides.len() && !relative.contains(&line.at.line));
    let replacing: Vec<(usize, &Key)> =
        replacing.filter_map(|line| Some((line.at.line, line.key.as_ref()?))).collect();
    for old in shared.lines.iter().rev() {
        if replacing.iter().any(|&(line, key)| line > old.at.line && Some(key) == old.key.as_ref()) {
            all.remove(old.at.line - 1);
        }
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::KnobKind;

    #[test]
    fn values_step_by_amounts_that_suit_their_size() {
        let both = |value: Number| {
            [1, -1].map(|direction| {
                step(&Knob { kind: KnobKind::Let, name: "v".into(), value }, direction)
                    .replace("let v = ", "")
            })
        };
        assert_eq!(both(Number::Int(3)), ["4", "2"]);
        assert_eq!(both(Number::Int(1 << 20)), ["2M", "512K"]);
        assert_eq!(both(Number::Int(200)), ["210", "190"]);
        assert_eq!(both(Number::Float(0.2)), ["0.3", "0.1"]);
        assert_eq!(both(Number::Float(1.0)), ["1.1", "0.9"]);
    }

    #[test]
    fn a_new_override_replaces_its_like_unless_it_builds_on_it() {
        let lines = |lines: &[&str]| lines.iter().map(|line| line.to_string()).collect::<Vec<_>>();
        let old = lines(&["let n = 4", "local 2"]);
        assert_eq!(add(&old, &lines(&["let n = 8"])).unwrap(), ["local 2", "let n = 8"]);
        assert_eq!(add(&old, &lines(&["let n = 2 * n"])).unwrap().len(), 3);
    }
}
