//! Works out who would write a cell, for a store whose index is a sum of multiples of ids.

/// One term of the index, such as a local id or the round of a loop.
#[derive(Clone, Copy, Debug)]
pub struct Digit {
    /// By how many bytes the address moves when it grows by 1. That is 0 if it has no part in it.
    pub step: i64,
    /// It runs from 0 to below this.
    pub size: i64,
    /// What it is for a store that has been seen.
    pub known: i64,
}

/// The digits of the store that lies `distance` bytes from the known one, and the bytes that are left over.
/// Each may lie outside its range.
pub fn solve(digits: &[Digit], distance: i64) -> (Vec<i64>, i64) {
    // A digit that moves the address down is counted from its other end.
    let turned = |digit: &Digit, value: i64| if digit.step < 0 { digit.size - 1 - value } else { value };
    let mut rest = distance + digits.iter().map(|own| own.step.abs() * turned(own, own.known)).sum::<i64>();
    let mut order: Vec<usize> = (0..digits.len()).filter(|&at| digits[at].step != 0).collect();
    order.sort_by_key(|&at| -digits[at].step.abs());
    let mut values: Vec<i64> = digits.iter().map(|digit| digit.known).collect();
    for at in order {
        let step = digits[at].step.abs();
        values[at] = turned(&digits[at], rest.div_euclid(step));
        rest = rest.rem_euclid(step);
    }
    (values, rest)
}

/// The step that most neighbours agree on. Each is so many units away, and its store so many bytes.
/// `None` if they follow no rule, as where the index comes from data.
pub fn common_step(neighbours: &[(i64, i64)]) -> Option<i64> {
    let fits = |step: i64| neighbours.iter().filter(|(units, bytes)| step * units == *bytes).count();
    let mut steps = neighbours.iter().map(|(units, bytes)| bytes / units);
    if neighbours.is_empty() { Some(0) } else { steps.find(|&step| 2 * fits(step) > neighbours.len()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digit(step: i64, size: i64, known: i64) -> Digit {
        Digit { step, size, known }
    }

    #[test]
    fn every_cell_of_a_tiled_and_mirrored_matrix_leads_back_to_its_writer() {
        let index = |[lx, gx, ly, gy]: [i64; 4]| (19 - (gx * 4 + lx)) * 6 + gy * 2 + ly;
        let digits = [digit(-6, 4, 1), digit(-24, 5, 2), digit(1, 2, 0), digit(2, 3, 1)];
        for number in 0..120 {
            let writer = [number % 4, number / 4 % 5, number / 20 % 2, number / 40];
            assert_eq!(solve(&digits, index(writer) - index([1, 2, 0, 1])), (writer.to_vec(), 0));
        }
    }

    #[test]
    fn a_cell_past_the_range_or_between_stores_shows_in_the_digits() {
        let digits = [digit(8, 64, 3), digit(512, 2, 1), digit(0, 1, 0)];
        assert_eq!(solve(&digits, 8 * 62), (vec![1, 2, 0], 0));
        assert_eq!(solve(&digits, 4), (vec![3, 1, 0], 4));
    }

    #[test]
    fn one_neighbour_that_wraps_around_spoils_no_rule() {
        assert_eq!(common_step(&[(-1, 252), (1, 4), (2, 8)]), Some(4));
        assert_eq!(common_step(&[(-1, 40), (1, 4), (2, -64)]), None);
    }
}
