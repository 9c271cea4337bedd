//! Initializers that bring their own values, and so their own length: lists, files and texts.

use std::sync::Arc;

use super::Context;
use super::store::Made;
use super::text::Texts;
use crate::data::{Array, Type};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::expr::{Expr, Kind};
use crate::text::human;

pub fn flatten(list: &Expr) -> Vec<&Expr> {
    match &list.kind {
        Kind::List(items) => items.iter().flat_map(flatten).collect(),
        _ => vec![list],
    }
}

pub fn data_file(init: &Expr, ty: &Type, context: Context) -> Option<Result<Arc<Array>>> {
    Some(read_file(init, ty, context)?.map(|(array, _)| array))
}

/// A warning if [`given_shape`] rests on a file that could be read another way.
pub fn doubt_of_shape(init: &Expr, ty: &Type, context: Context) -> Option<Diagnostic> {
    let warning = |part: &Expr| Some(read_file(part, ty, context)?.ok()?.1?.at(&part.at));
    // The files in a struct's initializer are read as its fields, and not as `ty`.
    ty.scalar()?;
    init.descendants().into_iter().find_map(warning)
}

fn read_file(init: &Expr, ty: &Type, context: Context) -> Option<Result<Made>> {
    let args: Option<Vec<&str>> = init.call_of("file")?.iter().map(Expr::quoted).collect();
    let read =
        |path, array| context.store.file(context.folder, path, array, ty).map_err(|error| error.at(&init.at));
    Some(match args.as_deref() {
        Some(&[path]) => read(path, None),
        Some(&[path, array]) => read(path, Some(array)),
        _ => Err(init
            .at
            .error("`file` takes one path in quotes, and for an archive the name of an array")
            .hint("for example: file(\"input.npy\") or file(\"data.npz\", \"a\")")),
    })
}

/// The shape that a list, a file or a text gives to a buffer of `ty` whose length is not stated.
pub fn given_shape(init: &Expr, ty: &Type, context: Context) -> Result<Option<Vec<usize>>> {
    if let Some(texts) = Texts::of(init, ty, context)? {
        return texts.shape(ty.lanes()).map(Some);
    }
    let mut shape = match (&init.kind, data_file(init, ty, context).transpose()?) {
        (_, Some(file)) => [file.shape.clone(), vec![file.layout.lanes()]].concat(),
        (Kind::List(items), _) if items.iter().all(|item| matches!(item.kind, Kind::Record(_))) => {
            vec![items.len(), ty.lanes()]
        }
        (Kind::List(items), _) if flatten(init).len().is_multiple_of(items.len()) => {
            vec![items.len(), flatten(init).len() / items.len()]
        }
        (Kind::List(_), _) => vec![flatten(init).len()],
        (Kind::Call(name, args), _) if name == "sorted" && args.len() == 1 => {
            return given_shape(&args[0], ty, context);
        }
        (Kind::Record(fields), _) => {
            let of_field = |(name, init): &(Location, Expr)| {
                given_shape(init, &ty.member(name.spelling())?.1, context).transpose()
            };
            return Ok(fields.iter().filter_map(of_field).collect::<Result<Vec<_>>>()?.into_iter().max());
        }
        _ => return Ok(None),
    };
    let values: usize = shape.iter().product();
    if values == 0 || !values.is_multiple_of(ty.lanes()) {
        return Err(init
            .at
            .error(format!("{} cannot fill a whole number of {ty} elements", human::plural(values, "value")))
            .hint(format!("each takes {}", ty.lanes())));
    }
    // The innermost dimensions are the lanes, where they make up exactly one element.
    shape.retain(|&size| size > 1);
    let outer = (0..=shape.len()).rev().find(|&outer| shape[outer..].iter().product::<usize>() == ty.lanes());
    Ok(Some(
        outer
            .filter(|outer| (1..=3).contains(outer))
            .map_or_else(|| vec![values / ty.lanes()], |outer| shape[..outer].to_vec()),
    ))
}
