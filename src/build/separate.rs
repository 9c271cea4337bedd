//! The programs that a host builds apart, and which of them a variant runs.

use std::sync::Arc;

use super::Program;
use crate::diagnostic::Diagnostic;

/// All that one file gives with one set of options. A file of plain OpenCL C gives one.
#[derive(Clone)]
pub struct SeparatePrograms(Vec<Arc<Program>>);

impl SeparatePrograms {
    pub fn new(first: Program) -> Self {
        let others: Vec<Program> =
            (1..first.code.main.program_count()).map(|part| first.of_part(part)).collect();
        Self(std::iter::once(first).chain(others).map(Arc::new).collect())
    }

    pub fn all(&self) -> &[Arc<Program>] {
        &self.0
    }

    /// The one that has the `kernels`. If that is in doubt, it is one that refuses to be built.
    pub fn with_kernels(&self, kernels: &[String]) -> Arc<Program> {
        let ([_, _, ..], [first, ..]) = (&self.0[..], kernels) else { return self.0[0].clone() };
        let has_all = |program: &&Arc<Program>| kernels.iter().all(|kernel| has(program, kernel));
        // A guessed macro may yet bring the kernels in.
        let may_have = |program: &&Arc<Program>| program.unit.pasted.mentions(&[first]);
        let chosen =
            self.0.iter().find(has_all).or_else(|| self.0.iter().find(may_have)).unwrap_or(&self.0[0]);
        match kernels.iter().find_map(|kernel| self.doubt(chosen, kernel)) {
            Some(refusal) => Arc::new(chosen.refusing(refusal)),
            None => chosen.clone(),
        }
    }

    fn doubt(&self, chosen: &Program, kernel: &str) -> Option<Diagnostic> {
        let differs = |other: &&Arc<Program>| {
            has(other, kernel) && other.tree.fingerprint(kernel) != chosen.tree.fingerprint(kernel)
        };
        let at = self.0.iter().find(differs)?.kernel_location(kernel)?;
        Some(match chosen.kernel_location(kernel) {
            Some(first) => at
                .error(format!(
                    "`{kernel}` on line {} differs from `{kernel}` on line {} in another of the host's programs",
                    at.line, first.line
                ))
                .hint("give each its own name, or save the one to run as a .cl file"),
            None => at
                .error(format!("`{kernel}` on line {} is not in one program with the other steps' kernels", at.line))
                .hint("a variant runs one program: join the strings in the host, or save them as one .cl file"),
        })
    }
}

fn has(program: &Program, kernel: &str) -> bool {
    program.tree.function(kernel).is_some_and(|function| function.is_kernel)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::program::tests::program_in;

    #[test]
    fn a_kernel_comes_from_the_one_program_that_has_it() {
        let host = "common = 'kernel void c() { N; }\\n'\n\
            a = '#define N 1\\n' + common + 'kernel void a() {} kernel void d() { 1; }'\n\
            b = '#define N 1\\n' + common + 'kernel void b() { __LINE__; } kernel void d() { 2; }'";
        let programs = SeparatePrograms::new(program_in("host.py", host));
        let choose = |kernels: &[&str]| {
            let program = programs.with_kernels(&kernels.iter().map(|&name| name.into()).collect::<Vec<_>>());
            let position = programs.all().iter().position(|own| own.id == program.id).unwrap();
            program.unit.notes.refusal.clone().map_or(Ok(position), |refusal| Err(refusal.message))
        };
        assert_eq!(
            [choose(&["a"]), choose(&["b"]), choose(&["c"]), choose(&["c", "b"])],
            [0, 1, 0, 1].map(Ok)
        );
        assert!(choose(&["d"]).unwrap_err().starts_with("`d` on line 3 differs from `d` on line 2"));
        assert!(choose(&["a", "b"]).unwrap_err().starts_with("`b` on line 3 is not in one program"));
        assert!(programs.all()[1].tree.tokens.iter().any(|token| token.is("3")));
    }
}
