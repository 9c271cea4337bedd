//! The summary of real machine code. It is compiled for a fixed processor, and never run.

use std::process::Command;
use std::time::Duration;

use super::{ToolLimits, classify, function, objdump, tool};
use crate::host::Cancel;
use crate::results::code::{Costly, KernelCode, Language, Width};

const SOURCE: &str = "#include <immintrin.h>
void elsewhere(void);
__attribute__((noinline)) static void scatter(float *out, __m512i at, __m512 x) {
    _mm512_i32scatter_ps(out, at, x, 4);
}
void permute(float *in, float *out, __m512i at) { scatter(out, at, _mm512_i32gather_ps(at, in, 4)); }
__m256 spills(__m256 x) { elsewhere(); return x * x; }
float scalar(float x, int n) { float table[4] = {x, -x, x * x, 1}; return x > 0 ? table[n] : -x; }
";

#[test]
fn gathers_scatters_spills_and_widths_are_found() {
    let tool_limits = ToolLimits { time: Duration::from_secs(120), cancel: &Cancel::default() };
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("code.o");
    let mut cc = Command::new("cc");
    cc.args("-x c - -c -O2 -march=skylake-avx512 -fno-tree-vectorize -fno-stack-protector -o".split(' '));
    tool::run(cc.arg(&object), SOURCE, tool_limits).unwrap();
    let functions = objdump::disassemble(&object, None, tool_limits).unwrap();
    let summary = |name: &str| {
        let entry = functions.iter().find(|function| function.name == name).unwrap();
        let mut rows = function::reach(entry, &functions, function::label).rows;
        classify::classify(&mut rows, Language::X86);
        let code = KernelCode { name: name.into(), rows, resources: None, caveats: Vec::new() };
        let kinds = [Costly::Gather, Costly::Scatter, Costly::Spill, Costly::Reload];
        (kinds.map(|kind| code.of_kind(kind).count()), code.widest())
    };
    assert_eq!(summary("permute"), ([1, 1, 0, 0], Some(Width::Bits(512))));
    assert_eq!(summary("spills"), ([0, 0, 1, 1], Some(Width::Bits(256))));
    assert_eq!(summary("scalar"), ([0, 0, 0, 0], Some(Width::Scalar)));
}
