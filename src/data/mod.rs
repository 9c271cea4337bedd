//! Element types, the arrays that hold them, and their comparison.
//!
//! A *lane* is one number of an element: a `float4` has four, a struct has one for each number in
//! it. Lanes are counted straight through an array and skip all padding.

mod array;
mod compare;
mod element;
mod floats;
mod lane_set;
mod layout;
mod mismatch;
pub mod order;
mod pages;
mod scalar;
mod shared;
mod summary;
mod tolerance;
mod totals;
mod wanted;

pub use array::{Array, label_lane};
pub use compare::{ArrayStandard, Comparison, Selection, Standard, compare, is_within, next_difference};
pub use element::{Field, Type};
pub use lane_set::LaneSet;
pub use layout::{BLOCK, Block, Layout};
pub use mismatch::{Difference, Mismatch, Misses};
pub use pages::{ReadMapping, WriteMapping};
pub use scalar::{Number, Scalar};
pub use shared::{SharedBytes, SharedName, same_bytes};
pub use summary::Summary;
pub use tolerance::{Rule, Tolerance, roundings_of_sum};
pub use totals::{Terms, Totals};
pub use wanted::Wanted;
