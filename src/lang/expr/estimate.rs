//! Works out, for a block of lanes, how far rounding may move each value of a formula.

use super::column::Column;
use super::eval::{Active, Formula, Frame};
use super::functions::Function;
use super::node::{Node, Op};
use super::rounding::Estimate;
use crate::data::{BLOCK, Scalar, Terms};
use crate::diagnostic::Result;

impl Formula {
    /// For `count` lanes from `first` on, if a kernel computes in floats of this type.
    pub fn rounding(&self, first: usize, count: usize, scalar: Scalar) -> Result<Vec<f64>> {
        let estimates = self.frame(first, count).estimate(self.root(), None)?;
        let bound = |estimate: Estimate| {
            if estimate.error.is_finite() { estimate.error * scalar.roundoff() } else { 0.0 }
        };
        Ok(estimates.into_iter().map(bound).collect())
    }
}

/// A sum in the making.
#[derive(Clone, Copy, Default)]
struct Running {
    terms: Terms,
    error: f64,
}

impl Running {
    fn add(&mut self, term: Estimate) {
        self.terms = self.terms.then(Terms::one(term.value));
        self.error += term.error;
    }

    fn finish(self) -> Estimate {
        Estimate::sum(self.terms, self.error)
    }
}

impl Frame<'_> {
    fn estimate(&mut self, node: &Node, active: Active) -> Result<Vec<Estimate>> {
        match &node.op {
            Op::Constant(number) => Ok(vec![Estimate { value: number.float(), error: node.error }; self.len]),
            Op::Binary(operator, sides) if node.is_float => {
                let (mut left, right) =
                    (self.estimate(&sides[0], active)?, self.estimate(&sides[1], active)?);
                left.iter_mut().zip(right).for_each(|(a, b)| *a = Estimate::binary(*operator, *a, b));
                Ok(left)
            }
            Op::Call(Function::Cast(Scalar::Double), args) => self.estimate(&args[0], active),
            Op::Call(function, args) if node.is_float => {
                let args = args.iter().map(|arg| self.estimate(arg, active)).collect::<Result<Vec<_>>>()?;
                let of_lane = |at: usize| {
                    let own: [Estimate; 3] = std::array::from_fn(|arg| {
                        args.get(arg).map_or_else(Estimate::default, |all| all[at])
                    });
                    Estimate::call(*function, &own[..args.len()], node.error)
                };
                Ok((0..self.len).map(of_lane).collect())
            }
            Op::Choice(parts) => self.estimate_choice(parts, active),
            Op::Sum(parts) => self.estimate_sum(&parts[0], &parts[1], active),
            // Integers are exact until they become terms.
            _ => {
                let values = self.eval(node, active)?.into_block(self.len).into_floats();
                Ok(values.into_iter().map(Estimate::term).collect())
            }
        }
    }

    fn estimate_choice(
        &mut self,
        [condition, then, otherwise]: &[Node; 3],
        active: Active,
    ) -> Result<Vec<Estimate>> {
        let mut estimates = vec![Estimate::default(); self.len];
        for (branch, lanes) in [then, otherwise].into_iter().zip(self.branches(condition, active)?) {
            if lanes.contains(&true) {
                let own = self.estimate(branch, Some(&lanes))?;
                (0..self.len).filter(|&at| lanes[at]).for_each(|at| estimates[at] = own[at]);
            }
        }
        Ok(estimates)
    }

    fn estimate_sum(&mut self, count: &Node, term: &Node, active: Active) -> Result<Vec<Estimate>> {
        let counts = self.counts(count, active)?;
        let mut sums = vec![Running::default(); self.len];
        if self.is_along_terms(&counts) {
            for (at, sum) in sums.iter_mut().enumerate() {
                for first in (0..counts[at]).step_by(BLOCK) {
                    self.check_cancelled(term)?;
                    let terms = self.along_terms(at, first, counts[at]).estimate(term, None)?;
                    terms.into_iter().for_each(|term| sum.add(term));
                }
            }
        } else {
            for k in 0..counts.iter().copied().max().unwrap_or(0) {
                self.check_cancelled(term)?;
                let counting: Vec<bool> = counts.iter().map(|&count| k < count).collect();
                self.variables.push(Column::Same(k.into()));
                let terms = self.estimate(term, Some(&counting))?;
                self.variables.pop();
                (0..self.len).filter(|&at| counting[at]).for_each(|at| sums[at].add(terms[at]));
            }
        }
        Ok(sums.into_iter().map(Running::finish).collect())
    }
}
