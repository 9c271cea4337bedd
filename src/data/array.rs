//! The immutable contents of one buffer.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::{BLOCK, Block, LaneSet, Layout, Number, Scalar, SharedBytes, Summary, Type, same_bytes};
use crate::host::self_timing;
use crate::text::human;

pub struct Array {
    /// Two arrays with the same id have the same bytes.
    pub id: u64,
    pub ty: Type,
    /// Elements per dimension, outermost first.
    pub shape: Vec<usize>,
    pub layout: Layout,
    pub bytes: SharedBytes,
    /// Lanes of an output that the kernel never wrote.
    pub unwritten: LaneSet,
    summary: OnceLock<Summary>,
}

/// The id stands for the bytes.
impl std::fmt::Debug for Array {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Array({}{:?}, {:x})", self.ty, self.shape, self.id)
    }
}

impl Array {
    pub fn new(ty: Type, shape: Vec<usize>, bytes: SharedBytes) -> Self {
        let layout = Layout::of(&ty);
        Self {
            id: fastrand::u64(..),
            ty,
            shape,
            layout,
            bytes,
            unwritten: LaneSet::default(),
            summary: OnceLock::new(),
        }
    }

    /// An array that stays in this process.
    pub fn from_block(ty: Type, shape: Vec<usize>, lanes: &Block) -> std::io::Result<Self> {
        let mut bytes = vec![0; ty.size() * shape.iter().product::<usize>()];
        Layout::of(&ty).write(&mut bytes, 0, lanes);
        Ok(Self::new(ty, shape, SharedBytes::private(&bytes)?))
    }

    /// A type and a shape to bind an expression to. It has no values to read.
    pub fn outline(ty: Type, shape: Vec<usize>) -> std::io::Result<Self> {
        Ok(Self::new(ty, shape, SharedBytes::private(&[0])?))
    }

    /// Of the same type and shape. Its bytes cost no memory until they are touched.
    pub fn zeros_like(&self) -> std::io::Result<Self> {
        Ok(Self::new(self.ty.clone(), self.shape.clone(), SharedBytes::new(self.bytes.len())?))
    }

    /// Another array with these bytes, to be changed before it is shared. All its lanes count as written.
    pub fn copy(&self) -> std::io::Result<Self> {
        Ok(Self::new(self.ty.clone(), self.shape.clone(), SharedBytes::private(&self.bytes)?))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn lanes(&self) -> usize {
        self.len() * self.layout.lanes()
    }

    /// A lane's value, if it was ever written.
    pub fn get(&self, lane: usize) -> Option<Number> {
        (lane < self.lanes() && !self.unwritten.contains(lane)).then(|| self.layout.get(&self.bytes, lane))
    }

    pub fn read(&self, first: usize, count: usize) -> Block {
        self.layout.read(&self.bytes, first, count)
    }

    /// All lanes, if they are plain floats and all written.
    pub(super) fn floats(&self) -> Option<&[f32]> {
        let is_plain =
            self.layout.is_dense() && self.layout.scalar(0) == Scalar::Float && self.unwritten.is_empty();
        is_plain.then(|| bytemuck::cast_slice(&self.bytes))
    }

    /// All lanes that were written.
    pub(super) fn written_blocks(&self) -> impl IndexedParallelIterator<Item = Block> {
        (0..self.lanes().div_ceil(BLOCK)).into_par_iter().with_min_len(64).map(|block| {
            let lanes = block * BLOCK..self.lanes().min((block + 1) * BLOCK);
            if self.unwritten.first_in(lanes.clone()).is_none() {
                self.read(lanes.start, lanes.len())
            } else {
                lanes.filter_map(|lane| self.get(lane)).collect()
            }
        })
    }

    /// Up to 512 of its lanes, spread evenly.
    pub fn sample(&self) -> impl Iterator<Item = f64> {
        let step = self.lanes().div_ceil(512).max(1);
        // The offset varies, so that no field or column is always passed over.
        let picks = (0..self.lanes()).step_by(step).enumerate().map(move |(at, lane)| lane + at % step);
        picks.filter_map(|lane| self.get(lane)).map(Number::float)
    }

    /// The median size of the sample, without its zeros.
    pub fn typical_size(&self) -> f64 {
        let mut sizes: Vec<f64> = self.sample().map(f64::abs).filter(|size| size.is_normal()).collect();
        sizes.sort_by(f64::total_cmp);
        sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
    }

    /// A lane's value as text, or `None` if it was never written.
    pub fn show(&self, lane: usize) -> Option<String> {
        self.get(lane).map(|number| self.layout.scalar(lane).show(number))
    }

    /// `float4[1M]` or `int[8×16]`.
    pub fn describe(&self) -> String {
        format!("{}[{}]", self.ty, human::extent(&self.shape))
    }

    pub fn label(&self, name: &str, lane: usize) -> String {
        label_lane(name, &self.ty, &self.shape, lane)
    }

    /// Reads the whole array the first time it is called.
    pub fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| {
            let _span = self_timing::span("summary");
            self.bytes.prepare_to_read();
            match self.floats() {
                Some(values) => Summary::of_floats(values),
                None => Summary::of_blocks(self.written_blocks()),
            }
        })
    }

    /// The summary, if having it costs nothing.
    pub fn known_summary(&self) -> Option<&Summary> {
        self.summary.get()
    }

    pub fn is_identical(&self, other: &Self) -> bool {
        self.ty == other.ty
            && self.shape == other.shape
            && self.unwritten == other.unwritten
            && (self.id == other.id || same_bytes(&self.bytes, &other.bytes))
    }
}

/// A lane as the user would write it: `out[17]`, `pixels[3, 4].y`.
pub fn label_lane(name: &str, ty: &Type, shape: &[usize], lane: usize) -> String {
    let mut rest = lane / ty.lanes();
    let mut indices = vec![0; shape.len()];
    for (index, &size) in indices.iter_mut().zip(shape).rev() {
        (*index, rest) = (rest % size, rest / size);
    }
    format!("{name}[{}]{}", human::join(indices, ", "), ty.lane_path(lane % ty.lanes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nans_infinities_and_unwritten_lanes_are_counted_apart() {
        let mut values: Vec<f64> = (0..3000).map(f64::from).collect();
        (values[5], values[2999]) = (f64::NAN, f64::INFINITY);
        let mut array =
            Array::from_block(Type::Scalar(Scalar::Float), vec![3000], &Block::Float(values)).unwrap();
        array.unwritten.insert(0);
        let want = Summary { min: 1.0, max: 2998.0, sum: 4_495_496.0, finite: 2997, nans: 1, infinities: 1 };
        assert_eq!(*array.summary(), want);
    }
}
