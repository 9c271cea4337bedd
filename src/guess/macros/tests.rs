use super::*;
use crate::build::test_program;
use crate::text::human;

/// Each set of guesses, in the order that they would be built.
fn guesses(source: &str) -> Vec<String> {
    let show = |program: Arc<Program>| {
        human::join(
            program.guessed_macros().iter().map(|guess| format!("{}={}", guess.name, guess.value)),
            " ",
        )
    };
    with_host_macros(&Arc::new(test_program(source))).map(show).collect()
}

fn in_kernel(body: &str) -> Vec<String> {
    guesses(&format!(
        "#define TILE_X 4\nkernel void k(global float *a, int count) {{ int i = get_global_id(0); {body} }}"
    ))
}

#[test]
fn numbers_follow_their_names_and_their_use() {
    for (body, wanted) in [
        ("local float t[BLOCK_SIZE]; if (i < N) a[i] = t[0];", "BLOCK_SIZE=64 N=1024"),
        ("for (int n = 0; n < N - 1; n++) a[i] *= PI;", "N=1024 PI=3.141592653589793f"),
        ("local float t[Q][Q + 1]; a[i] = t[0][TILE_Y];", "Q=16 TILE_Y=16"),
        ("if (get_global_id(1) < ROWS) a[i * COLS] *= -ALPHA;", "ROWS=64 COLS=64 ALPHA=0.5f"),
        (
            "for (int k = 0; k < NUM_ITERS; k += INC) a[i + OFFSET] += DT * a[k];",
            "NUM_ITERS=8 INC=1 OFFSET=0 DT=0.01f",
        ),
        (
            "for (int x = 0; x < N; x++) for (int y = 0; y < N; y++) a[i] += block_size_x;",
            "N=256 block_size_x=64",
        ),
    ] {
        assert_eq!(in_kernel(body), [wanted]);
    }
}

#[test]
fn a_slip_or_a_variable_is_never_guessed() {
    for body in [
        "a[j] = 1;",
        "a[i] = cuont;",
        "a[TILE_X + TILEX] = 1;",
        "flaot x;",
        "SUM += a[i];",
        "{ int M; } a[M] = 0;",
        "a[i] = F(i);",
        "uint8_t x;",
        "UINT8 x;",
        "float16_t x;",
        "floatt x;",
        "a[COUNT] = 1;",
        "a[I] = 1;",
        "float sum = 0; a[i] = SUM;",
        "int dim = 1; int DIM = 2; a[DMI] = 1;",
        "a[i] = FLT_MAXX + M_PI_FF; barrier(LOCAL_MEM_FENCE);",
        "a[local_size / 2] = a[group_size_x];",
        "a[0] = __X;",
    ] {
        assert_eq!(in_kernel(body), [""; 0], "{body}");
    }
}

#[test]
fn a_type_whose_name_does_not_tell_is_tried_in_several_ways() {
    assert_eq!(
        guesses("KERNEL void k(GLOBAL_MEM real4 *a, real b, INDEX_T n) {}"),
        ["KERNEL=__kernel GLOBAL_MEM=__global real4=float4 real=float INDEX_T=int"]
    );
    assert_eq!(
        guesses("kernel void k(__SPACE_CONSTANT UINT64 *a, float64_t b, vfloat c, vfloat d) {}"),
        ["__SPACE_CONSTANT=__constant UINT64=ulong float64_t=double vfloat=float"]
    );
    assert_eq!(guesses("kernel void k(global T *a) {}"), ["T=float", "T=int", "T=float4"]);
}

#[test]
fn a_switch_is_set_if_it_supplies_what_is_missing() {
    let kernel = "\nkernel void k(global Number *a) {}";
    for (source, wanted) in [
        (
            "#ifdef USE_DOUBLE\ntypedef double Number;\n#elif defined USE_SINGLE\n#define Number float\n#endif",
            "USE_SINGLE=1",
        ),
        ("#if BITS == 64\n#elif BITS == 32\n#else\n#error no\n#endif\ntypedef int Number;", "BITS=32"),
    ] {
        assert_eq!(guesses(&format!("#ifdef DEBUG\n#endif\n{source}{kernel}")), [wanted]);
    }
    assert_eq!(guesses("#ifdef FIRST\nkernel void k() {}\n#endif"), ["FIRST=1"]);
    assert_eq!(
        in_kernel("\n#ifdef FAST\nint sum = 0;\n#endif\na[i] = sum;\n#ifndef QUIET\na[j] = 0;\n#endif\n"),
        [""; 0]
    );
}

#[test]
fn a_switch_may_hide_a_missing_header_only_if_it_says_opencl() {
    let source =
        |switch: &str| format!("#ifndef {switch}\n#include \"lost.h\"\n#endif\nkernel void k() {{}}");
    assert_eq!(guesses(&source("FAST")), [""; 0]);
    assert_eq!(guesses(&source("USE_OPENCL")), ["USE_OPENCL=1"]);
}

#[test]
fn a_macro_that_an_error_demands_gets_a_value_to_suit_its_use() {
    let demands: String = ["BLOCK_SIZE", "real", "rows", "TUNED"]
        .map(|name| format!("#ifndef {name}\n#error\n#endif\n"))
        .concat();
    let kernel =
        "kernel void k(global real *a) { local real t[BLOCK_SIZE]; if (get_global_id(0) < rows) *a = *t; }";
    assert_eq!(guesses(&(demands + kernel)), ["TUNED=1 real=float BLOCK_SIZE=64 rows=1024"]);
}
