//! The Cholesky factor L of a positive definite matrix L Lᵀ, grown a row at a time.

/// Right-hand sides that are solved side by side, in the lanes of the processor's vectors.
pub const LANES: usize = 16;
pub type Lanes = [f64; LANES];

#[derive(Default)]
pub struct Cholesky {
    /// Each ends on the diagonal.
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Adds a row of the matrix: what stands left of its diagonal, and what stands on it.
    pub fn push(&mut self, left: &[f64], diagonal: f64) {
        let mut row = self.solve(left);
        row.push((diagonal - dot(&row, &row)).max(1e-12).sqrt());
        self.rows.push(row);
    }

    /// L⁻¹ b.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = Vec::with_capacity(b.len() + 1);
        for (i, row) in self.rows.iter().enumerate() {
            x.push((b[i] - dot(&row[..i], &x)) / row[i]);
        }
        x
    }

    /// The same for one `b` in each lane, in place.
    pub fn solve_lanes(&self, b: &mut [Lanes]) {
        for (i, row) in self.rows.iter().enumerate() {
            let mut rest = b[i];
            for (factor, solved) in row.iter().zip(&b[..i]) {
                add_scaled(&mut rest, -factor, solved);
            }
            b[i] = rest.map(|rest| rest / row[i]);
        }
    }

    /// The lower triangle of the matrix's inverse, which is L⁻ᵀ L⁻¹.
    pub fn inverse(&self) -> Vec<Vec<f64>> {
        let (mut of_factor, mut inverse) = (Vec::<Vec<f64>>::new(), Vec::new());
        for (i, row) in self.rows.iter().enumerate() {
            let mut own = vec![0.0; i + 1];
            own[i] = 1.0 / row[i];
            for (factor, earlier) in row.iter().zip(&of_factor) {
                add_scaled(&mut own, -factor / row[i], earlier);
            }
            inverse.push(vec![0.0; i + 1]);
            for (sums, &factor) in inverse.iter_mut().zip(&own) {
                add_scaled(sums, factor, &own);
            }
            of_factor.push(own);
        }
        inverse
    }
}

/// Over the shorter of the two.
#[inline]
pub fn add_scaled(sums: &mut [f64], factor: f64, terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

/// Of two with one length. It keeps several sums, so that no addition waits for the one before.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
