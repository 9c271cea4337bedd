//! Builds several points of a sweep as one program.
//!
//! Nearly all of a PoCL build goes into reading its own headers, so a bundle of five costs little
//! more than one. Each member is the user's whole source under its own macros, with its functions
//! renamed. The compiler sees the same tokens for each kernel, and so generates the same code.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::Program;
use crate::device::JointSource;
use crate::device::protocol::{Built, KernelInfo, Source};
use crate::source::scan::Lexeme;
use crate::text::human;

#[derive(Debug)]
pub struct Bundle {
    pub members: Vec<Arc<Program>>,
}

/// Names whose meaning depends on where the code stands, or on what its functions are called.
const PLACE_BOUND: [&str; 7] =
    ["__LINE__", "__COUNTER__", "__func__", "__FUNCTION__", "overloadable", "_Pragma", "static_assert"];

fn directive_lines(program: &Program) -> impl Iterator<Item = &[Lexeme]> {
    program.code.tokens.chunk_by(|_, next| !next.leads).filter(|line| line.len() > 1 && line[0].is("#"))
}

/// Whether nothing of one copy of the source could reach into the next.
fn is_self_contained(program: &Program) -> bool {
    let outline = &program.outline;
    let is_harmless = |line: &[Lexeme]| match &*line[1].text {
        "pragma" => line.get(2).is_some_and(|word| word.is("unroll")),
        word => word != "include",
    };
    let mut params = outline.functions.iter().flat_map(|function| &function.params);
    outline.outside.is_empty()
        && !program.has_state()
        && directive_lines(program).all(is_harmless)
        && !PLACE_BOUND.iter().any(|name| program.code.mentions(name))
        && params.all(|param| outline.function(&param.name).is_none())
}

impl Bundle {
    /// Whether `program` could be built in one bundle with `first`, which may be itself.
    pub fn admits(first: &Program, program: &Program) -> bool {
        program.device.gains_from_joint_builds()
            && Arc::ptr_eq(&first.code, &program.code)
            && (&first.flags.options, first.guessed_standard)
                == (&program.flags.options, program.guessed_standard)
            && !program.flags.options.iter().any(|option| option.starts_with("-D"))
            && is_self_contained(program)
    }

    /// What the names of the functions of the member at `position` end in.
    fn suffix(position: usize) -> String {
        format!("_clplay{position}")
    }

    pub fn source(&self) -> JointSource {
        let parts: Vec<(u64, String)> =
            self.members.iter().enumerate().map(|(at, member)| (member.id, Self::suffix(at))).collect();
        let text =
            self.members.iter().zip(&parts).map(|(member, (_, suffix))| copy(member, suffix)).collect();
        let mut hasher = DefaultHasher::new();
        parts.hash(&mut hasher);
        let first = self.members[0].source();
        let options = human::join(first.options.split(' ').filter(|option| !option.starts_with("-D")), " ");
        JointSource { source: Source { id: hasher.finish(), text, options, ..first }, parts }
    }

    /// Each member's own result. `None` if the compiler had anything to say, since its messages
    /// would not be about the user's text.
    pub fn split(&self, built: &Built) -> Option<Vec<Built>> {
        let own = |at: usize| {
            let renamed = |kernel: &KernelInfo| {
                Some(KernelInfo {
                    name: kernel.name.strip_suffix(&Self::suffix(at))?.to_owned(),
                    ..kernel.clone()
                })
            };
            Built {
                kernels: built.kernels.iter().filter_map(renamed).collect(),
                ns: built.ns / self.members.len() as u64,
                ..Built::default()
            }
        };
        let parts: Vec<Built> = (0..self.members.len()).map(own).collect();
        let is_whole = parts.iter().map(|part| part.kernels.len()).sum::<usize>() == built.kernels.len();
        (built.failure.is_none() && built.log.is_empty() && is_whole).then_some(parts)
    }
}

/// One member's text, after which every macro is as it was before.
fn copy(program: &Program, suffix: &str) -> String {
    let functions = program
        .outline
        .functions
        .iter()
        .map(|function| (function.name.text.to_string(), format!("{}{suffix}", function.name.text)));
    let defines: Vec<(String, String)> = program.flags.defines.iter().cloned().chain(functions).collect();
    let own = directive_lines(program)
        .filter(|line| line[1].is("define") || line[1].is("undef"))
        .filter_map(|line| line.get(2));
    let touched: BTreeSet<&str> =
        own.map(|name| &*name.text).chain(defines.iter().map(|(name, _)| name.as_str())).collect();
    let each = |pragma: &str| {
        touched.iter().map(|name| format!("#pragma {pragma}(\"{name}\")\n")).collect::<String>()
    };
    let defines: String = defines.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    format!("{}{defines}{}\n{}", each("push_macro"), program.code.unit.text, each("pop_macro"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::program::tests::program;

    #[test]
    fn a_source_that_could_notice_its_copies_is_built_alone() {
        let kernel = "#define A 1\nint f(int x) { return x; }\nkernel void k(global int *a) {\n#pragma unroll\nfor (;;) f(A); }\n";
        assert!(is_self_contained(&program(kernel)));
        for extra in [
            "typedef int T;",
            "#pragma OPENCL FP_CONTRACT OFF",
            "int g() { return __LINE__; }",
            "void h(int k) {}",
            "#include HEADER",
        ] {
            assert!(!is_self_contained(&program(&format!("{kernel}{extra}"))), "{extra}");
        }
    }
}
