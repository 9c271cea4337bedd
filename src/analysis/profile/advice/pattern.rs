//! The shape that the addresses of one request make.

use crate::results::profile::Request;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// All lanes have one address.
    Uniform,
    /// Neighbours are side by side, in this many stretches.
    Adjacent {
        stretches: u64,
    },
    /// Most neighbours are this many bytes apart.
    Strided(u64),
    /// Each is somewhere after the one before, as with the rows of a sparse matrix.
    Ascending,
    Scattered,
}

impl Pattern {
    pub fn of(request: &Request) -> Self {
        let active: Vec<(u64, u64)> =
            (0..).zip(&request.offsets).filter_map(|(lane, offset)| Some((lane, (*offset)?))).collect();
        // The lanes and the bytes from each to the next that has another address.
        let pairs = active.iter().zip(active.iter().skip(1));
        let moves: Vec<(u64, u64)> = pairs
            .map(|(&(lane, offset), &(next_lane, next))| (next_lane - lane, next.abs_diff(offset)))
            .filter(|&(_, bytes)| bytes > 0)
            .collect();
        // An idle lane leaves a hole, which does not change the stride.
        let direct: Vec<u64> =
            moves.iter().filter(|&&(lanes, _)| lanes == 1).map(|&(_, bytes)| bytes).collect();
        let usual = most_common(&direct).map_or(request.width, |(step, _)| step);
        let step =
            |&(lanes, bytes): &(u64, u64)| if bytes == lanes.saturating_mul(usual) { usual } else { bytes };
        let steps: Vec<u64> = moves.iter().map(step).collect();

        let Some((common, times)) = most_common(&steps) else { return Self::Uniform };
        let adjacent = steps.iter().filter(|&&step| step <= request.width).count();
        if 2 * adjacent >= steps.len() {
            Self::Adjacent { stretches: (steps.len() - adjacent + 1) as u64 }
        } else if times >= 3 && 3 * times >= 2 * steps.len() {
            Self::Strided(common)
        } else if active.is_sorted_by_key(|&(_, offset)| offset) {
            Self::Ascending
        } else {
            Self::Scattered
        }
    }
}

/// A value, and how often it comes.
fn most_common(values: &[u64]) -> Option<(u64, usize)> {
    let times = |value: u64| values.iter().filter(|&&other| other == value).count();
    values.iter().map(|&value| (value, times(value))).max_by_key(|&(_, times)| times)
}

/// The bytes from the start of the array to the end of the farthest access. For random indices, that is
/// nearly the array's size.
pub fn reach(request: &Request) -> u64 {
    request.offsets.iter().flatten().max().map_or(0, |last| last.saturating_add(request.width))
}

/// Whether a copy of what the request reaches into would fit local memory, and leave the unit full.
pub fn fits_local_memory(request: &Request) -> bool {
    reach(request) <= 16 << 10
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(index: impl Fn(u64) -> Option<u64>) -> Pattern {
        Pattern::of(&Request {
            width: 4,
            offsets: (0..32).map(|lane| Some(4 * index(lane)?)).collect(),
            is_load: true,
        })
    }

    #[test]
    fn each_shape_is_told_from_the_others() {
        assert_eq!(pattern(|_| Some(7)), Pattern::Uniform);
        assert_eq!(pattern(|lane| Some(100 - lane)), Pattern::Adjacent { stretches: 1 });
        assert_eq!(pattern(|lane| (lane % 3 == 0).then_some(lane)), Pattern::Adjacent { stretches: 1 });
        assert_eq!(pattern(|lane| Some(lane / 2 * 512 + lane % 2)), Pattern::Adjacent { stretches: 16 });
        assert_eq!(pattern(|lane| Some(lane % 8 * 512 + lane / 8)), Pattern::Strided(2048));
        assert_eq!(pattern(|lane| (lane * lane % 7 < 2).then_some(3 * lane)), Pattern::Strided(12));
        assert_eq!(pattern(|lane| [90, 45].get(lane as usize).copied()), Pattern::Scattered);
        assert_eq!(pattern(|lane| Some(lane * lane)), Pattern::Ascending);
        assert_eq!(pattern(|lane| Some(lane * lane * 37 % 1009)), Pattern::Scattered);
    }
}
