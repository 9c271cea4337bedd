//! Gives lines to the code that ran, from a second build that has them.
//!
//! The two are seldom the same. PoCL keeps lines only in a sibling of the function that it runs, and
//! Intel's runtime adds bookkeeping for a debugger. Their loops are alike but for the registers.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use crate::diagnostic::Location;
use crate::results::code::{Caveat, Instruction, Row};

/// Fewer instructions in a row may match by chance.
const SHORTEST_RUN: usize = 3;
/// With fewer than one in so many matched, the two are not the same code.
const LEAST_SHARE: usize = 4;
const DIFF_LIMIT: Duration = Duration::from_secs(5);

/// An instruction without what register allocation and layout decide.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Shape {
    operation: String,
    operands: Vec<Operand>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Operand {
    Memory,
    /// By the first letter of `xmm`, `ymm` or `zmm`.
    Vector(u8),
    Other,
}

impl Shape {
    fn of(instruction: &Instruction) -> Self {
        let (operation, operands) = instruction.parts();
        let operand = |text: &str| match text.as_bytes() {
            _ if text.contains('[') => Operand::Memory,
            [width, b'm', b'm', ..] => Operand::Vector(*width),
            _ => Operand::Other,
        };
        Self { operation: operation.to_owned(), operands: operands.split(',').map(operand).collect() }
    }

    fn is_on_vectors(&self) -> bool {
        self.operands.iter().any(|operand| matches!(operand, Operand::Vector(_)))
    }
}

fn is_same_line(a: Option<&Location>, b: Option<&Location>) -> bool {
    a.map(|at| (&at.file, at.line)) == b.map(|at| (&at.file, at.line))
}

/// An instruction gets a line if it is in a run that both builds have, or if it works on vectors and
/// all its likes are on one line.
pub fn copy_lines(rows: &mut [Row], with_lines: &[Row]) -> Option<Caveat> {
    let donors: Vec<&Instruction> = with_lines.iter().filter_map(Row::instruction).collect();
    if donors.iter().all(|donor| donor.at.is_none()) {
        return Some(Caveat::NoLinesGiven);
    }
    let own: Vec<Shape> = rows.iter().filter_map(Row::instruction).map(Shape::of).collect();
    let theirs: Vec<Shape> = donors.iter().copied().map(Shape::of).collect();
    let is_same = own == theirs;

    let mut places: Vec<Option<&Location>> = vec![None; own.len()];
    let deadline = Some(Instant::now() + DIFF_LIMIT);
    for step in similar::capture_diff_slices_deadline(Algorithm::Myers, &own, &theirs, deadline) {
        if let DiffOp::Equal { old_index, new_index, len } = step
            && (len >= SHORTEST_RUN || is_same)
        {
            (0..len).for_each(|at| places[old_index + at] = donors[new_index + at].at.as_ref());
        }
    }
    if !is_same {
        let sole_lines = sole_lines(&theirs, &donors);
        for (place, shape) in places.iter_mut().zip(&own) {
            *place = place.or_else(|| *sole_lines.get(shape)?);
        }
        if places.iter().flatten().count() * LEAST_SHARE < own.len() {
            return Some(Caveat::CodeDiffers);
        }
    }
    let mut places = places.into_iter();
    for row in rows {
        if let Row::Instruction(instruction) = row {
            instruction.at = places.next().flatten().cloned();
        }
    }
    (!is_same).then_some(Caveat::LinesByMatching)
}

/// The line of each shape of vector instruction, or `None` if it is on several.
fn sole_lines<'a>(
    shapes: &'a [Shape],
    donors: &[&'a Instruction],
) -> HashMap<&'a Shape, Option<&'a Location>> {
    let mut lines = HashMap::new();
    for (shape, donor) in shapes.iter().zip(donors).filter(|(shape, _)| shape.is_on_vectors()) {
        let line = lines.entry(shape).or_insert(donor.at.as_ref());
        if !is_same_line(*line, donor.at.as_ref()) {
            *line = None;
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Instructions that `;` sets apart, each after its line or after 0.
    fn rows(text: &str) -> Vec<Row> {
        let row = |text: &str| {
            let (line, text) = text.trim().split_once(' ').unwrap();
            let at = (line != "0").then(|| Location::line("k.cl".into(), line.parse().unwrap(), ""));
            Row::Instruction(Instruction { text: text.into(), at, ..Instruction::default() })
        };
        text.split(';').map(row).collect()
    }

    fn copied(own: &str, with_lines: &str) -> (Vec<usize>, Option<Caveat>) {
        let mut own = rows(own);
        let caveat = copy_lines(&mut own, &rows(with_lines));
        let lines =
            own.iter().filter_map(Row::instruction).map(|row| row.at.as_ref().map_or(0, |at| at.line));
        (lines.collect(), caveat)
    }

    #[test]
    fn the_same_code_gets_all_its_lines() {
        assert_eq!(copied("0 add rax,1; 0 ret", "2 add rbx,1; 3 ret"), (vec![2, 3], None));
    }

    #[test]
    fn other_code_gets_only_those_that_are_no_accident() {
        let own =
            "0 vsqrtps ymm1,ymm0; 0 vmulps ymm0,ymm0,ymm1; 0 push rbx; 0 inc rax; 0 cmp rax,8; 0 jne 10";
        let with_lines = "1 push rbp; 1 call rax; 2 inc rcx; 3 cmp rcx,8; 3 jne 20; \
            4 vmulps ymm2,ymm2,ymm3; 5 vsqrtps ymm3,ymm2; 6 vmulps ymm2,ymm2,ymm3";
        assert_eq!(copied(own, with_lines), (vec![5, 0, 0, 2, 3, 3], Some(Caveat::LinesByMatching)));
        assert_eq!(copied(own, "1 push rbp; 2 ret"), (vec![0; 6], Some(Caveat::CodeDiffers)));
        assert_eq!(copied(own, own), (vec![0; 6], Some(Caveat::NoLinesGiven)));
    }
}
