//! Lines one buffer up with another by row and column, for the UI and the reports.

use std::sync::Arc;

use crate::data::Array;
use crate::results::{BufferResult, VariantResult};

/// An element's index in each dimension. The outermost has no bound.
pub fn coordinates(shape: &[usize], element: usize) -> Vec<usize> {
    let (mut indices, mut rest) = (vec![0; shape.len()], element);
    for (at, &size) in shape.iter().enumerate().rev() {
        (indices[at], rest) = if at == 0 { (rest, 0) } else { (rest % size, rest / size) };
    }
    indices
}

pub fn element_at(shape: &[usize], indices: &[usize]) -> Option<usize> {
    let mut dimensions = shape.iter().zip(indices);
    dimensions.try_fold(0, |element, (size, index)| (index < size).then_some(element * size + index))
}

/// The shape to read `other` with beside a buffer of the shape `own`: its own if it has as many
/// dimensions, or else `own` if it has as many elements.
pub fn shape<'a>(own: &'a [usize], other: &'a [usize]) -> Option<&'a [usize]> {
    if own.len() == other.len() {
        Some(other)
    } else {
        (own.iter().product::<usize>() == other.iter().product::<usize>()).then_some(own)
    }
}

/// The element of `other` at the same row and column, or at the same flat index if the shapes have
/// nothing in common.
pub fn element(own: &[usize], element: usize, other: &[usize]) -> Option<usize> {
    match shape(own, other) {
        Some(shape) => element_at(shape, &coordinates(own, element)),
        None => (element < other.iter().product()).then_some(element),
    }
}

/// What a buffer's kernels were given that lines up with it, by title: first what it held itself.
pub fn inputs<'a>(variant: &'a VariantResult, buffer: &'a BufferResult) -> Vec<(String, &'a Arc<Array>)> {
    let own = buffer.before.as_ref().filter(|_| buffer.is_written);
    let own = own.map(|before| (format!("{} before", buffer.name), before));
    let others = variant.buffers.iter().filter(|other| other.name != buffer.name && !other.is_written);
    let others = others.filter_map(|other| Some((other.name.clone(), other.before.as_ref()?)));
    own.into_iter().chain(others).filter(|(_, input)| shape(&buffer.shape, &input.shape).is_some()).collect()
}

/// The input that a picture of this buffer was most likely made from: the nearest in size.
pub fn pictured_input<'a>(
    variant: &'a VariantResult,
    buffer: &'a BufferResult,
) -> Option<(String, &'a Arc<Array>)> {
    let len: usize = buffer.shape.iter().product();
    inputs(variant, buffer).into_iter().min_by_key(|(_, input)| input.len().max(len) / input.len().min(len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_line_up_by_row_and_column() {
        assert_eq!(element(&[2, 2], 2, &[4, 4]), Some(4));
        assert_eq!(element(&[4, 4], 2, &[2, 2]), None);
        assert_eq!(element(&[2, 3, 4], 23, &[3, 4, 5]), Some(33));
        assert_eq!(element(&[2, 3], 4, &[6]), Some(4));
        assert_eq!([3, 4].map(|at| element(&[2, 3], at, &[4])), [Some(3), None]);
    }
}
