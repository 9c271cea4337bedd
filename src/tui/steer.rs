//! The directives that keys stand for, such as doubling the global size.

use crate::data::Number;
use crate::diagnostic::{Diagnostic, Result};
use crate::lang::directive::{Directive, Range, Script, Statement};
use crate::plan::{Knob, Variant, largest_divisor};
use crate::text::human;

fn set(knob: &Knob, value: Number) -> String {
    let text = match value {
        Number::Int(whole) => usize::try_from(whole).map_or_else(|_| whole.to_string(), human::count),
        Number::Float(value) => format!("{value:?}"),
    };
    format!("{} {} = {text}", knob.word, knob.name)
}

fn doubled(size: usize, direction: isize) -> Result<usize> {
    let scaled = if direction > 0 { size.saturating_mul(2) } else { size / 2 };
    if scaled == 0 { Err(Diagnostic::note("it is as small as it can be")) } else { Ok(scaled) }
}

/// Doubles the smallest side or halves the largest, so that a square stays near to one.
fn resized(word: &str, sides: &[usize], knob: Option<&Knob>, direction: isize) -> Result<String> {
    if let Some((knob, Ok(size))) = knob.map(|knob| (knob, usize::try_from(knob.value.int()))) {
        return Ok(set(knob, doubled(size, direction)?.into()));
    }
    let mut sides = sides.to_vec();
    let side = if direction > 0 { sides.iter_mut().min() } else { sides.iter_mut().max() };
    side.map(|side| doubled(*side, direction).map(|scaled| *side = scaled)).transpose()?;
    Ok(format!("{word} {}", human::join(sides.into_iter().map(human::count), ", ")))
}

pub fn global(plan: &Variant, direction: isize) -> Result<String> {
    resized("global", &plan.first_step().global, plan.range_knobs[0].as_ref(), direction)
}

pub fn local(plan: &Variant, direction: isize) -> Result<String> {
    let step = plan.first_step();
    match &step.local {
        Some(local) => resized("local", local, plan.range_knobs[1].as_ref(), direction),
        // The driver does not tell what it chose, so this starts from a usual size.
        None => Ok(format!(
            "local {}",
            human::join(
                step.global.iter().map(|&side| largest_divisor(side, [64, 8, 4][step.global.len() - 1])),
                ", "
            )
        )),
    }
}

/// Every power of two that divides the range and that the kernel can take.
pub fn local_sweep(plan: &Variant) -> Result<Vec<String>> {
    let (step, kernel) = (plan.first_step(), &plan.stages[0].info);
    let knob = plan.range_knobs[1].as_ref();
    if kernel.required_group.is_some() && knob.is_none() {
        return Err(Diagnostic::note(format!(
            "`{}` fixes its local size with reqd_work_group_size",
            kernel.name
        )));
    }
    let most = kernel.max_group.min(plan.program.device.max_group);
    let sizes = |side: usize, limit: usize| {
        human::join(
            (0..16).map(|power| 1usize << power).filter(|&size| size <= limit && side.is_multiple_of(size)),
            ", ",
        )
    };
    Ok(match (knob, &step.global[..]) {
        (Some(knob), global) => vec![format!(
            "{} {} in {}",
            knob.word,
            knob.name,
            sizes(global[0], (most as f64).powf(1.0 / global.len() as f64).round() as usize)
        )],
        (None, [side]) => vec![format!("let lx in {}", sizes(*side, most)), "local lx".into()],
        (None, global) => vec![
            format!("let lx in {}", sizes(global[0], most.min(256))),
            format!("let ly in {}", sizes(global[1], most.min(32))),
            format!("where lx * ly <= {most} && lx * ly >= {}", (global[0] * global[1]).min(16).min(most)),
            format!("local lx, ly{}", if global.len() > 2 { ", 1" } else { "" }),
        ],
    })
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

/// Puts into `plan` what an override that has not run yet will change, so that keys pressed in
/// quick succession add up.
pub fn anticipate(plan: &mut Variant, line: &String) {
    let Ok(script) = Script::of_overrides(std::slice::from_ref(line)) else { return };
    for directive in script.directives() {
        let values: Vec<Number> =
            directive.expressions().into_iter().filter_map(|expr| plan.env.number(expr).ok()).collect();
        let sizes = || values.iter().map(|value| value.int() as usize).collect();
        let name = directive
            .sweep()
            .map(|sweep| &sweep.name)
            .or(directive.arg().map(|arg| &arg.name))
            .map(|name| name.spelling());
        match (&directive.statement, &values[..]) {
            (_, []) => {}
            (Statement::Range(Range::Global, _), _) => plan.timed.steps[0].global = sizes(),
            (Statement::Range(Range::Local, _), _) => plan.timed.steps[0].local = Some(sizes()),
            (_, [value, ..]) => {
                let knobs = plan.knobs.iter_mut().chain(plan.range_knobs.iter_mut().flatten());
                knobs.filter(|knob| Some(knob.name.as_str()) == name).for_each(|knob| knob.value = *value);
            }
        }
    }
}

/// Adds directives to the overrides, dropping those that they replace.
pub fn add(overrides: &[String], lines: &[String]) -> Result<Vec<String>> {
    let mut all = [overrides, lines].concat();
    let script = Script::of_overrides(&all).map_err(|mut errors| errors.remove(0))?;
    let directives = &script.sections[0].directives;
    let builds_on_itself = |directive: &Directive| {
        directive.sweep().is_some_and(|sweep| {
            sweep.values.iter().flat_map(|value| value.names()).any(|name| name == sweep.name.spelling())
        })
    };
    let is_replaced = |old: &Directive| {
        directives.iter().any(|new| {
            new.at.line > old.at.line.max(overrides.len())
                && new.key().is_some()
                && new.key() == old.key()
                && !builds_on_itself(new)
        })
    };
    if all.iter().all(|line| line.lines().count() == 1) {
        directives
            .iter()
            .rev()
            .filter(|old| is_replaced(old))
            .for_each(|old| drop(all.remove(old.at.line - 1)));
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_step_by_amounts_that_suit_their_size() {
        let both = |value: Number| {
            [1, -1].map(|direction| {
                step(&Knob { word: "let", name: "v".into(), value }, direction).replace("let v = ", "")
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
