//! Which variants the `compare` lines hold together.

use super::VariantKey;
use super::name::VariantName;
use crate::diagnostic::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ComparePlace {
    /// The first line of its group. Lines that share a variant are one group.
    pub line: usize,
    /// Counts through the names of its group. The reference is at 0.
    pub position: usize,
}

#[derive(Debug)]
pub struct CompareGroups {
    /// `None` stands for all variants.
    names: Vec<(Option<VariantName>, ComparePlace)>,
}

impl CompareGroups {
    pub fn new(lines: &[&[Location]]) -> Self {
        let mut groups = Self { names: Vec::new() };
        for (line, names) in lines.iter().enumerate() {
            if names.is_empty() {
                groups.add(None, line);
            }
            // A line may have joined an earlier group by now.
            let first = groups.names.len();
            for name in names.iter().filter_map(|name| VariantName::parse(name.spelling())) {
                groups.add(Some(name), groups.names.get(first).map_or(line, |(_, place)| place.line));
            }
        }
        groups
    }

    fn add(&mut self, name: Option<VariantName>, line: usize) {
        let overlaps = |other: &Option<VariantName>| {
            name.as_ref().zip(other.as_ref()).is_none_or(|(a, b)| a.overlaps(b))
        };
        let sharing = self.names.iter().filter(|(other, _)| overlaps(other));
        let joined: Vec<usize> = sharing.map(|(_, place)| place.line).chain([line]).collect();
        let first = joined.iter().copied().fold(line, usize::min);
        self.names.push((name, ComparePlace { line, position: 0 }));
        let group = self.names.iter_mut().filter(|(_, place)| joined.contains(&place.line));
        for (position, (_, place)) in group.enumerate() {
            *place = ComparePlace { line: first, position };
        }
    }

    pub fn place_of(&self, key: &VariantKey) -> Option<ComparePlace> {
        let found =
            self.names.iter().find(|(name, _)| name.as_ref().is_none_or(|name| key.has_parts_of(name)));
        found.map(|(_, place)| *place)
    }
}
