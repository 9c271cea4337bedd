//! Builds several points of a sweep as one program.
//!
//! Nearly all of a PoCL build goes into reading its own headers, so a bundle of five costs little
//! more than one. Each member is the user's whole source under its own macros, with its functions
//! renamed. The compiler sees the same tokens for each kernel, and so generates the same code.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::{Program, predefined};
use crate::device::JointSource;
use crate::device::protocol::{Built, KernelInfo, Source, Text};
use crate::source::Token;
use crate::source::syntax::built_ins;
use crate::text::human;

#[derive(Debug)]
pub struct Bundle {
    pub members: Vec<Arc<Program>>,
}

/// Names whose meaning depends on where the code stands, or on what its functions are called.
const PLACE_BOUND: [&str; 11] = [
    "__LINE__",
    "__FILE__",
    "__builtin_FUNCTION",
    "__builtin_LINE",
    "__builtin_COLUMN",
    "__func__",
    "__FUNCTION__",
    "__PRETTY_FUNCTION__",
    "overloadable",
    "_Pragma",
    "static_assert",
];

/// Whether nothing of one copy of the source could reach into the next, or tell that it is a copy.
fn is_self_contained(program: &Program) -> bool {
    let Program { unit, tree, flags, .. } = program;
    let is_harmless = |line: &[Token]| match line[1].spelling() {
        "pragma" => line.get(2).is_some_and(|word| word.is("unroll")),
        word => word != "line" && !word.starts_with("include"),
    };
    // The driver's own headers come before the macros of a copy, but after those of a lone build.
    let mut own_names = tree
        .functions
        .iter()
        .map(|function| function.name.spelling())
        .chain(flags.defines.iter().map(|(name, _)| name.as_str()));
    tree.outside(false).all(<[Token]>::is_empty)
        && tree.errors + unit.notes.errors == 0
        && unit.notes.refusal.is_none()
        && !program.has_state()
        && !predefined::are_in_doubt(program)
        && !own_names.any(built_ins::is_reserved)
        && tree.variables.iter().all(|variable| tree.overloads(variable.name.text).next().is_none())
        && program.directive_lines().all(is_harmless)
        && !unit.pasted.mentions(&PLACE_BOUND)
        && !tree.tokens.iter().any(|token| PLACE_BOUND.contains(&token.spelling()))
        && !unit.notes.counts
        && is_only_renamed(program)
}

/// The macros of one copy: the user's, and one that renames each function.
fn macros(program: &Program, suffix: &str) -> Vec<(String, String)> {
    let names = program.tree.functions.iter().map(|function| function.name.text);
    program
        .flags
        .defines
        .iter()
        .cloned()
        .chain(names.map(|name| (name.to_string(), format!("{name}{suffix}"))))
        .collect()
}

/// The macros that rename the functions can be seen, as by `#ifdef`, `#` and `##`. So this tries them.
fn is_only_renamed(program: &Program) -> bool {
    let suffix = Bundle::suffix(0);
    let (unit, renamed) = program.preprocess_with(&macros(program, &suffix));
    let is_alike = |(own, renamed): (&Token, &Token)| match program.tree.overloads(own.text).next() {
        Some(_) => renamed.text.strip_suffix(&suffix) == Some(own.spelling()),
        None => own.text == renamed.text,
    };
    unit.pasted.text == program.unit.pasted.text
        && renamed.len() == program.tree.tokens.len()
        && program.tree.tokens.iter().zip(&renamed).all(is_alike)
}

impl Bundle {
    /// Whether a program means the same in a bundle as alone, and gains by it.
    pub fn admits(program: &Program) -> bool {
        program.device.gains_from_joint_builds()
            && !program
                .flags
                .options
                .iter()
                .any(|option| option.starts_with("-D") || option.starts_with("-U"))
            && is_self_contained(program)
    }

    /// Whether two that it admits can be in one.
    pub fn joins(a: &Program, b: &Program) -> bool {
        Arc::ptr_eq(&a.code, &b.code)
            && (&a.flags.options, a.guessed_standard) == (&b.flags.options, b.guessed_standard)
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
        let is_self_contained = self.members.iter().all(|member| member.is_self_contained);
        JointSource {
            source: Source { id: hasher.finish(), text, options, is_self_contained, ..first },
            parts,
        }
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
                is_from_cache: built.is_from_cache,
                ..Built::default()
            }
        };
        let parts: Vec<Built> = (0..self.members.len()).map(own).collect();
        let is_whole = parts.iter().map(|part| part.kernels.len()).sum::<usize>() == built.kernels.len();
        (built.failure.is_none() && built.log.is_empty() && is_whole).then_some(parts)
    }
}

/// One member's text, after which every macro is as it was before.
fn copy(program: &Program, suffix: &str) -> Text {
    let defines = macros(program, suffix);
    let own = program
        .directive_lines()
        .filter(|line| line[1].is("define") || line[1].is("undef"))
        .filter_map(|line| line.get(2));
    let touched: BTreeSet<&str> =
        own.map(|name| name.spelling()).chain(defines.iter().map(|(name, _)| name.as_str())).collect();
    let each = |pragma: &str| {
        touched.iter().map(|name| format!("#pragma {pragma}(\"{name}\")\n")).collect::<String>()
    };
    let defines: String = defines.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    program.pasted_text().between(&(each("push_macro") + &defines), &format!("\n{}", each("pop_macro")))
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
            "#define C(a, b) a##b\nint g() { return C(__COUN, TER__); }",
            "#define C(a, b) a##b\nint g() { return sizeof(C(__fu, nc__)); }",
            "void h(int k) {}",
            "#include HEADER",
            "#ifdef f\nint g() { return 1; }\n#endif",
            "#define Q(x) #x\n#define S(x) Q(x)\nint g() { return sizeof(S(f)); }",
            "int max(int a) { return a; }",
            "#if 1",
        ] {
            assert!(!is_self_contained(&program(&format!("{kernel}{extra}"))), "{extra}");
        }
    }
}
