//! Works out which elements `expect out[start : end]` is about.

use std::ops::Range;

use crate::data::Array;
use crate::diagnostic::{Diagnostic, Result};
use crate::lang::Expect;
use crate::lang::expr::{Env, Expr};
use crate::lang::init::{self, Context};

/// Bounds that read results are the kernel's to get right.
pub fn elements(
    context: Context,
    check: &Expect,
    path: &[&str],
    got: &Array,
    results: &Env,
) -> Result<Range<usize>> {
    let bound = |expr: Option<&Expr>, default: usize| {
        let Some(expr) = expr else { return Ok(default as i128) };
        let not_whole = || expr.at.error(format!("`{}` is no whole number", expr.text()));
        results.number(expr)?.exact_int().ok_or_else(|| not_whole().hint("convert it with int(…)"))
    };
    let slice = check.slice.as_ref();
    let start = bound(slice.and_then(|slice| slice.start.as_ref()), 0)?;
    let end = bound(slice.and_then(|slice| slice.end.as_ref()), got.len())?;
    let mut names = check.left_side().skip(1).flat_map(|bound| results.functions.names_in(bound));
    let read = names.find(|name| results.buffers.contains_key(*name));
    let error = |fault: String| {
        let message =
            format!("`{}` is the elements from {start} up to {end}, but {fault}", check.result.text());
        match read {
            Some(buffer) => Diagnostic::kernel(message)
                .hint(format!("check what the kernel leaves in {buffer}; a count must start `= zeros`")),
            None => Diagnostic::input(message).hint("a slice takes in its start and leaves out its end"),
        }
        .at(&check.result.at)
    };
    if start < 0 || end < start || end > got.len() as i128 {
        return Err(error(format!("{} has {}", path[0], got.len())));
    }
    let elements = start as usize..end as usize;
    let ty = path[1..].iter().try_fold(got.ty.clone(), |ty, field| Some(ty.member(field)?.1));
    if let Some(ty) = ty
            && let Some(shape) = init::given_shape(&check.wanted, &ty, context)?
            && let given = shape.iter().product::<usize>()
            // A list as long as one vector serves for every element.
            && given != elements.len()
            && (given > 1 || ty.lanes() == 1)
    {
        return Err(error(format!("{given} are wanted")));
    }
    Ok(elements)
}
