//! Reading and writing lanes a block at a time, whatever their type.

use multiversion::multiversion;

use super::scalar::{Native, with_type};
use super::{Number, Scalar, Type};

/// Lanes handled at a time: few enough that a handful of blocks stay in the fastest cache.
pub const BLOCK: usize = 1024;
/// Plain floats that one thread takes at a time.
pub(super) const SHARE: usize = 1 << 14;

/// Consecutive values.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Float(Vec<f64>),
    Int(Vec<i64>),
    /// The slow general case: integers past `i64`, or the lanes of a mixed struct.
    Mixed(Vec<Number>),
}

impl Block {
    pub fn len(&self) -> usize {
        match self {
            Self::Float(values) => values.len(),
            Self::Int(values) => values.len(),
            Self::Mixed(values) => values.len(),
        }
    }

    pub fn get(&self, at: usize) -> Number {
        match self {
            Self::Float(values) => Number::Float(values[at]),
            Self::Int(values) => Number::Int(values[at].into()),
            Self::Mixed(values) => values[at],
        }
    }

    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        (0..self.len()).map(|at| self.get(at))
    }

    pub fn into_floats(self) -> Vec<f64> {
        match self {
            Self::Float(values) => values,
            Self::Int(values) => values.into_iter().map(|value| value as f64).collect(),
            Self::Mixed(values) => values.into_iter().map(Number::float).collect(),
        }
    }
}

impl FromIterator<Number> for Block {
    /// Picks the fastest form that holds every number.
    fn from_iter<I: IntoIterator<Item = Number>>(numbers: I) -> Self {
        let numbers: Vec<Number> = numbers.into_iter().collect();
        if numbers.iter().all(|number| number.is_float()) {
            Self::Float(numbers.into_iter().map(Number::float).collect())
        } else if numbers
            .iter()
            .all(|number| matches!(number, Number::Int(value) if i64::try_from(*value).is_ok()))
        {
            Self::Int(numbers.into_iter().map(|number| number.int() as i64).collect())
        } else {
            Self::Mixed(numbers)
        }
    }
}

/// Where the lanes of an element lie, or some of them, such as one field's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub stride: usize,
    slots: Vec<(usize, Scalar)>,
    /// Set when the lanes form one plain array without padding.
    dense: Option<Scalar>,
}

impl Layout {
    pub fn of(ty: &Type) -> Self {
        fn walk(ty: &Type, offset: usize, slots: &mut Vec<(usize, Scalar)>) {
            match ty {
                Type::Scalar(scalar) | Type::Vector(scalar, _) => {
                    slots.extend((0..ty.lanes()).map(|lane| (offset + lane * scalar.size(), *scalar)));
                }
                Type::Array(item, len) => {
                    (0..*len).for_each(|at| walk(item, offset + at * item.size(), slots))
                }
                Type::Struct { fields, .. } => {
                    fields.iter().for_each(|field| walk(&field.ty, offset + field.offset, slots))
                }
            }
        }
        let mut slots = Vec::new();
        walk(ty, 0, &mut slots);
        Self::new(ty.size(), slots)
    }

    fn new(stride: usize, slots: Vec<(usize, Scalar)>) -> Self {
        let dense = slots.first().map(|slot| slot.1).filter(|&scalar| {
            slots.len() * scalar.size() == stride
                && slots.iter().enumerate().all(|(lane, slot)| *slot == (lane * scalar.size(), scalar))
        });
        Self { stride, slots, dense }
    }

    /// The layout of just these lanes of each element.
    pub fn select(&self, lanes: &[usize]) -> Self {
        Self::new(self.stride, lanes.iter().map(|&lane| self.slots[lane]).collect())
    }

    /// Lanes per element.
    pub fn lanes(&self) -> usize {
        self.slots.len()
    }

    pub fn is_dense(&self) -> bool {
        self.dense.is_some()
    }

    pub fn scalar(&self, lane: usize) -> Scalar {
        self.slots[lane % self.lanes()].1
    }

    /// The least exact of its float types.
    pub fn coarsest_float(&self) -> Option<Scalar> {
        let floats = self.slots.iter().map(|slot| slot.1).filter(|scalar| scalar.is_float());
        floats.min_by_key(|scalar| scalar.size())
    }

    /// The bytes of a lane, counted through the whole array.
    pub fn bytes_of(&self, lane: usize) -> std::ops::Range<usize> {
        let (offset, scalar) = self.slots[lane % self.lanes()];
        let start = lane / self.lanes() * self.stride + offset;
        start..start + scalar.size()
    }

    pub fn get(&self, bytes: &[u8], lane: usize) -> Number {
        self.scalar(lane).read(&bytes[self.bytes_of(lane)])
    }

    pub fn set(&self, bytes: &mut [u8], lane: usize, number: Number) {
        self.scalar(lane).write(number, &mut bytes[self.bytes_of(lane)]);
    }

    pub fn read(&self, bytes: &[u8], first: usize, count: usize) -> Block {
        match self.dense.filter(|&scalar| scalar != Scalar::ULong) {
            Some(scalar) => {
                let bytes = &bytes[first * scalar.size()..][..count * scalar.size()];
                with_type!(scalar, T => widen::<T>(bytes, scalar.is_float()))
            }
            None => (first..first + count).map(|lane| self.get(bytes, lane)).collect(),
        }
    }

    /// Reads scattered lanes, which must all be in range.
    pub fn gather(&self, bytes: &[u8], lanes: &[i64]) -> Block {
        match self.dense.filter(|&scalar| scalar != Scalar::ULong) {
            Some(scalar) => with_type!(scalar, T => {
                let size = size_of::<T>();
                let values = lanes.iter().map(|&lane| bytemuck::pod_read_unaligned::<T>(&bytes[lane as usize * size..][..size]));
                if scalar.is_float() {
                    Block::Float(values.map(T::float).collect())
                } else {
                    Block::Int(values.map(|value| value.int() as i64).collect())
                }
            }),
            None => lanes.iter().map(|&lane| self.get(bytes, lane as usize)).collect(),
        }
    }

    /// Stores `block` from lane `first` on, converting as C casts do.
    pub fn write(&self, bytes: &mut [u8], first: usize, block: &Block) {
        match (self.dense, block) {
            (Some(scalar), Block::Float(values)) if scalar.is_float() => {
                with_type!(scalar, T => narrow(values, &mut bytes[first * scalar.size()..], T::of_float));
            }
            (Some(scalar), Block::Int(values)) => {
                with_type!(scalar, T => narrow(values, &mut bytes[first * scalar.size()..], T::of_int));
            }
            _ => block.numbers().enumerate().for_each(|(at, number)| self.set(bytes, first + at, number)),
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn widen<T: Native>(bytes: &[u8], is_float: bool) -> Block {
    if is_float {
        Block::Float(convert_all(bytes, T::float))
    } else {
        Block::Int(convert_all(bytes, |value: T| value.int() as i64))
    }
}

/// It does without `collect`, whose loop is not inlined and so would not get the caller's wider instructions.
#[inline(always)]
fn convert_all<T: Native, V>(bytes: &[u8], convert: impl Fn(T) -> V) -> Vec<V> {
    const STRETCH: usize = 256;
    let (size, len) = (size_of::<T>(), bytes.len() / size_of::<T>());
    let mut all = Vec::with_capacity(len);
    for (slots, stretch) in all.spare_capacity_mut().chunks_mut(STRETCH / size).zip(bytes.chunks(STRETCH)) {
        // A processor does not read ahead across pages, and the next block is often the next page.
        (0..STRETCH)
            .step_by(64)
            .for_each(|line| prefetch(stretch.as_ptr().wrapping_add(BLOCK * size + line)));
        for (slot, value) in slots.iter_mut().zip(stretch.chunks_exact(size)) {
            slot.write(convert(bytemuck::pod_read_unaligned(value)));
        }
    }
    // SAFETY: a stretch holds whole values, so each of the `len` has been written to its slot.
    unsafe { all.set_len(len) };
    all
}

#[inline(always)]
fn prefetch(_address: *const u8) {
    // SAFETY: every x86-64 has SSE, and a prefetch of any address is only a hint.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn narrow<V: Copy, T: Native, F: Fn(V) -> T>(values: &[V], bytes: &mut [u8], convert: F) {
    for (slot, &value) in bytes.chunks_exact_mut(size_of::<T>()).zip(values) {
        slot.copy_from_slice(bytemuck::bytes_of(&convert(value)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_type_reads_back_what_was_written() {
        for ty in Type::built_ins() {
            let (layout, lanes) = (Layout::of(&ty), ty.lanes() * 3);
            let mut bytes = vec![0; ty.size() * 3];
            layout.write(&mut bytes, 0, &Block::Int((1..=lanes as i64).collect()));
            let want: Vec<f64> = (2..=lanes).map(|value| value as f64).collect();
            assert_eq!(layout.read(&bytes, 1, lanes - 1).into_floats(), want, "{ty}");
            assert_eq!(layout.gather(&bytes, &[2, 0]).into_floats(), [3.0, 1.0], "{ty}");
        }
    }

    #[test]
    fn the_padding_lane_is_skipped() {
        let mut bytes = [0; 8];
        Layout::of(&Type::of(Scalar::UChar, 3)).write(&mut bytes, 0, &Block::Int((1..=6).collect()));
        assert_eq!(bytes, [1, 2, 3, 0, 4, 5, 6, 0]);
    }
}
