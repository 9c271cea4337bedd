//! Tells when two programs of one source give some kernels the same code, though their macros differ.
//!
//! It goes by the live tokens, so it needs no rule for `#if`, `##` or macros within macros. Wherever the
//! front end cannot vouch for what the compiler will see, the macros themselves count.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use ustr::UstrSet;

use super::Program;
use crate::source::Token;
use crate::source::syntax::{Tree, built_ins};

/// Equal for two programs if either can run the `kernels` in place of the other. `None` if that cannot be told.
pub fn essence(program: &Program, kernels: &[String]) -> Option<u64> {
    let Program { unit, tree, flags, .. } = program;
    let notes = &unit.notes;
    let is_whole = notes.refusal.is_none() && notes.errors == 0 && !notes.lacks_header;
    if !is_whole || kernels.iter().any(|kernel| tree.function(kernel).is_none()) {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    (&unit.meaning, &flags.options, program.guessed_standard, program.has_bare_kernels()).hash(&mut hasher);

    let unreached = unreached(tree, kernels);
    let skipped_before = |position: usize| -> usize {
        unreached.iter().map(|range| range.end.min(position).saturating_sub(range.start)).sum()
    };
    let starts = std::iter::once(0).chain(unreached.iter().map(|range| range.end));
    let ends = unreached.iter().map(|range| range.start).chain([tree.tokens.len()]);
    for (start, end) in starts.zip(ends) {
        tree.tokens[start..end].iter().for_each(|token| token.text.hash(&mut hasher));
    }
    // The compiler expands the macros in a pragma, but the front end does not.
    let mut in_pragmas = UstrSet::default();
    for (position, words) in &notes.pragmas {
        let is_inside = |range: &Range<usize>| range.start < *position && *position < range.end;
        if !(words.first().is_some_and(|word| word.is("unroll")) && unreached.iter().any(is_inside)) {
            let words: Vec<_> = words.iter().map(|word| word.text).collect();
            (position - skipped_before(*position), &words).hash(&mut hasher);
            in_pragmas.extend(words);
        }
    }
    defines_that_count(program, &in_pragmas).hash(&mut hasher);
    Some(hasher.finish())
}

/// Those that may reach the kernels' code without showing in its live tokens.
fn defines_that_count<'a>(program: &'a Program, in_pragmas: &UstrSet) -> Vec<&'a (String, String)> {
    let (unit, defines) = (&program.unit, &program.flags.defines);
    let is_in_pragma = |name: &str| in_pragmas.contains(&name.into());
    let may_hide_others = unit.notes.assumptions.iter().any(|assumed| built_ins::is_reserved(&assumed.name))
        || unit.notes.macros.iter().any(|name| is_in_pragma(name))
        || program.flags.option_defines().any(|(name, _)| is_in_pragma(&name))
        || defines.iter().any(|(name, value)| is_in_pragma(name) && value.parse::<u64>().is_err());
    let may_be_named = |name: &str| {
        unit.notes.chooses_headers
            || unit.pasted.mentions(&[name, "##"])
            || defines
                .iter()
                .map(|(_, value)| value)
                .chain(&program.flags.options)
                .any(|own| own.contains(name))
    };
    // The compiler's own headers may read a reserved name.
    let counts = |name: &str| {
        built_ins::is_reserved(name) || is_in_pragma(name) || (may_hide_others && may_be_named(name))
    };
    defines.iter().filter(|(name, _)| counts(name)).collect()
}

/// The tokens of each function that nothing leads to, in order. Any mention of its name counts as a call.
fn unreached(tree: &Tree, kernels: &[String]) -> Vec<Range<usize>> {
    if tree.errors > 0 {
        return Vec::new();
    }
    // An `alias` attribute names a function in a string.
    let name = |token: &Token| token.spelling().trim_matches('"');
    let is_outside = |at: &usize| {
        let after = tree.functions.partition_point(|function| function.tokens.end <= *at);
        tree.functions.get(after).is_none_or(|function| *at < function.tokens.start)
    };
    let outside = (0..tree.tokens.len()).filter(is_outside).filter(|at| !tree.function_heads.contains(at));
    let mut waiting: Vec<&str> = outside.map(|at| name(&tree.tokens[at])).collect();
    waiting.extend(kernels.iter().map(String::as_str));
    let mut reached = UstrSet::default();
    while let Some(next) = waiting.pop() {
        if reached.insert(next.into()) {
            waiting.extend(tree.overloads(next.into()).flat_map(|own| tree.tokens_of(own)).map(name));
        }
    }
    let functions = tree.functions.iter().filter(|function| !reached.contains(&function.name.text));
    functions.map(|function| function.tokens.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::{Flags, test_program};

    /// Whether `k` is the same with the macro at 1 and at 2. `VIA` stands for the macro's name.
    fn is_shared(name: &str, text: &str) -> bool {
        let plain = test_program(text);
        let [one, two] = ["1", "2"].map(|value| {
            let via = if text.contains("VIA") { name } else { "0" };
            let defines = [(name, value), ("VIA", via)].map(|(name, value)| (name.into(), value.into()));
            let program = plain.with_flags(Flags { defines: defines.into(), options: Vec::new() });
            essence(&program, &["k".into()])
        });
        one.is_some() && one == two
    }

    #[test]
    fn a_macro_that_never_reaches_the_kernel_makes_no_difference() {
        for text in [
            "kernel void k() {} // M",
            "kernel void other() { M; }\nkernel void k() {}",
            "int f(); int g() { return f(); } int f() { return M; } int h() { return 0; } kernel void k() { h(); }",
            "#define TWICE (2 * M)\nkernel void k() {}",
            "kernel void k() {\n#if M > 4\n1;\n#endif\n#if 0\nM;\n#endif\n}",
            "#if M == 1\nvoid extra() {}\n#endif\nkernel void k() {\n#pragma unroll 4\nfor (;;);}",
            "void f() {\n#pragma unroll M\nfor (;;);}\nkernel void k() {}",
            "#ifdef cl_khr_fp16\n#endif\nkernel void k() {}",
        ] {
            assert!(is_shared("M", text), "{text}");
        }
    }

    #[test]
    fn no_way_to_the_kernel_is_missed() {
        for text in [
            "kernel void k() { M; }",
            "kernel void k() { VIA; }",
            "int f() { return M; } int g() { return f(); } kernel void k() { g(); }",
            "kernel void other() { M; } kernel void k() { other(); }",
            "#define TWICE (2 * M)\nkernel void k() { TWICE; }",
            "#define CAT(a, b) a##b\n#define F(a, b) CAT(a, b)\nvoid f1() {} void f2() {} kernel void k() { F(f, M)(); }",
            "kernel void k() {\n#if M > 1\n1;\n#endif\n}",
            "constant int table[M]; kernel void k() { table; }",
            "__attribute__((reqd_work_group_size(M, 1, 1))) kernel void k() {}",
            "int f() { return M; } int g() __attribute__((alias(\"f\"))); kernel void k() { g(); }",
            "kernel void k() {\n#pragma unroll M\nfor (;;);}",
            "kernel void k() {\n#pragma unroll VIA\nfor (;;);}",
            "#define U M\nkernel void k() { _Pragma(\"unroll U\") for (;;);}",
            "kernel void k() {\n#if M > 1\n#pragma unroll\n#endif\nfor (;;);\n#if M < 2\n#pragma unroll\n#endif\nfor (;;);}",
            "#if M > 1\n#pragma OPENCL FP_CONTRACT OFF\n#endif\nkernel void k() {}",
            "kernel void k() {\n#ifdef __VENDOR__\nM;\n#endif\n}",
            "#if M > 1\n#error too large\n#endif\nkernel void k() {}",
            "#include \"elsewhere.h\"\nkernel void k() {}",
        ] {
            assert!(!is_shared("M", text), "{text}");
        }
        assert!(!is_shared("__FAST_RELAXED_MATH__", "kernel void k() {}"));
    }
}
