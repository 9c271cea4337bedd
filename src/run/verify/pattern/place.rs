//! Where the wrong values lie.

use std::borrow::Cow;
use std::fmt;

use super::geometry::{Extent, Geometry};
use super::region::Region;
use crate::data::{LaneSet, Type};
use crate::text::human;

/// In a smaller array, or with fewer wrong or right elements, some region fits by chance.
const LEAST_ELEMENTS: usize = 16;
const LEAST_EACH: usize = 4;
/// A wrong kernel gets some values right by luck. One in so many of a region may be.
const ELEMENTS_PER_EXCEPTION: usize = 16;
const WIDEST_BORDER: usize = 4;
const MOST_LANES_NAMED: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    whole: Extent,
    /// With the number of its elements that are right.
    region: Option<(Region, usize)>,
    /// Such as `.y`, if the rest of each element is right.
    member: Option<String>,
}

impl Place {
    pub fn find(ty: &Type, wrong: &LaneSet, geometry: &Geometry) -> Option<Self> {
        let (whole, lanes) = (geometry.whole, ty.lanes());
        let mut is_hit = vec![false; lanes];
        let mut elements = Cow::Borrowed(wrong);
        if lanes > 1 {
            let mut hit = LaneSet::default();
            hit.extend(wrong.iter().inspect(|lane| is_hit[lane % lanes] = true).map(|lane| lane / lanes));
            elements = Cow::Owned(hit);
        }
        if whole.len() < LEAST_ELEMENTS || elements.len() < LEAST_EACH {
            return None;
        }
        let member = if lanes > 1 && elements.len() >= 2 * LEAST_EACH { member(ty, &is_hit) } else { None };
        let region = region(&elements, geometry);
        (region.is_some() || member.is_some()).then_some(Self { whole, region, member })
    }
}

/// The one field, or the few lanes, that alone are hit.
fn member(ty: &Type, is_hit: &[bool]) -> Option<String> {
    let hit: Vec<usize> = (0..is_hit.len()).filter(|&lane| is_hit[lane]).collect();
    if hit.len() == is_hit.len() {
        return None;
    }
    let mut fields = ty.fields().iter();
    match fields.find(|field| ty.member(&field.name).is_some_and(|(lanes, _)| lanes == hit)) {
        Some(field) => Some(format!(".{}", field.name)),
        None if hit.len() > MOST_LANES_NAMED => None,
        None => Some(human::join(hit.iter().map(|&lane| ty.lane_path(lane)), " and ")),
    }
}

/// The smallest region that has all the wrong elements and hardly any others.
fn region(wrong: &LaneSet, geometry: &Geometry) -> Option<(Region, usize)> {
    let whole = geometry.whole;
    if whole.len() - wrong.len() < LEAST_EACH {
        return None;
    }
    let is_close = |(region, exceptions): &(Region, usize)| {
        let (inside, outside) = (region.len(whole), whole.len() - region.len(whole));
        outside >= LEAST_EACH
            && exceptions * ELEMENTS_PER_EXCEPTION <= inside
            && exceptions * LEAST_EACH <= outside
    };
    let with_exceptions = |region: Region| Some((region.len(whole).checked_sub(wrong.len())?, region));
    let sized = candidates(wrong, geometry).into_iter().filter_map(with_exceptions);
    let mut close: Vec<_> = sized.map(|(exceptions, region)| (region, exceptions)).filter(is_close).collect();
    close.sort_by_key(|(_, exceptions)| *exceptions);
    close.into_iter().find(|(region, _)| wrong.iter().all(|element| region.contains(element, whole)))
}

/// Of two that fit equally well, the earlier says more.
fn candidates(wrong: &LaneSet, geometry: &Geometry) -> Vec<Region> {
    let whole = geometry.whole;
    let mut all = Vec::new();
    if let Some(group) = geometry.group {
        let tail = |len: usize, size: usize| (len - 1) / size * size..len;
        let first = Region::Group { rows: 0..group.rows, columns: 0..group.columns, which: "first" };
        let (rows, columns) = (tail(whole.rows, group.rows), tail(whole.columns, group.columns));
        let last = Region::Group { rows, columns, which: "last" };
        all.extend([first.clone(), first.complement(), last.clone(), last.complement()]);
    }
    for margin in (1..=WIDEST_BORDER).filter(|margin| 2 * margin < whole.rows.min(whole.columns)) {
        all.extend([Region::Inside(margin).complement(), Region::Inside(margin)]);
    }
    all.extend(bounds(wrong, whole));
    all.extend(progression(wrong.iter()));
    let right = (0..whole.len()).filter(|&element| !wrong.contains(element));
    all.extend(progression(right).map(Region::complement));
    all
}

fn bounds(wrong: &LaneSet, whole: Extent) -> Option<Region> {
    let (mut first_column, mut last_column, mut last) = (usize::MAX, 0, 0);
    for element in wrong.iter() {
        first_column = first_column.min(element % whole.columns);
        last_column = last_column.max(element % whole.columns);
        last = element;
    }
    let rows = wrong.iter().next()? / whole.columns..last / whole.columns + 1;
    Some(Region::Block { rows, columns: first_column..last_column + 1 })
}

/// The even steps that the first few of these elements take.
fn progression(elements: impl Iterator<Item = usize>) -> Option<Region> {
    let elements: Vec<usize> = elements.take(LEAST_ELEMENTS).collect();
    let step = elements.windows(2).map(|pair| pair[1] - pair[0]).min()?;
    (step > 1).then_some(Region::Every { step, first: elements[0] })
}

/// Follows "the wrong ones are".
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some((region, exceptions)) = &self.region else {
            return write!(f, "all in {}", self.member.as_deref().unwrap_or_default());
        };
        if let Some(member) = &self.member {
            write!(f, "in {member} of ")?;
        }
        f.write_str(&region.describe(self.whole))?;
        match exceptions {
            0 => Ok(()),
            count => write!(f, " (except {count} of those)"),
        }
    }
}
