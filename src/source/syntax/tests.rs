use proptest::prelude::*;

use super::*;
use crate::source::lexer::tokens;
use crate::source::token::spell;
use crate::source::usage::KernelUse;
use crate::text::human;

fn tree(source: &str) -> Tree {
    parse(tokens(source))
}

const DECLARATIONS: &str = "typedef struct { float3 pos; union { int n; uchar bytes[4]; }; } Body; constant short table[4];\
    kernel void k(global float4 *v, global Body *b, global const half *h, global uint *u, write_only image2d_t im) {\
    local int tile[4][5]; float f; global float *p;";

/// Those to memory, each like `Global rw 4`.
fn accesses(statement: &str) -> String {
    let tree = tree(&format!("{DECLARATIONS} {statement}; }}"));
    assert_eq!((tree.errors, tree.undeclared.len()), (0, 0), "{statement}");
    let show = |Access { space, reads, writes, bytes, .. }: Access| {
        format!(
            "{space:?} {}{} {}",
            if reads { "r" } else { "" },
            if writes { "w" } else { "" },
            bytes.unwrap_or(0)
        )
    };
    human::join(
        tree.accesses(&tree.functions[0]).filter(|access| access.space != AddressSpace::Private).map(show),
        ", ",
    )
}

#[test]
fn each_access_has_its_direction_its_space_and_its_width() {
    for (statement, wanted) in [
        ("v[0] = v[1].x * v[2].s01.yxyx", "Global w 16, Global r 4, Global r 16"),
        ("tile[1][2] += table[3]", "Local rw 4, Constant r 2"),
        ("b->bytes[1]++, (*b).pos = 1[v].xyz", "Global rw 1, Global w 16, Global r 16"),
        ("b[0] = *(b + 1)", "Global w 32, Global r 32"),
        ("p = &b[1].pos.x; local int *row = tile[2]; f = sizeof v[0]", ""),
        ("((global uchar2 *)u)[1] = *(f ? tile[0] : &tile[1][1])", "Global w 2, Local r 4"),
        ("v[0][1] = (float2)(*p, 2).y", "Global w 4, Global r 4"),
        ("vstore3(vload_half3(0, h), 1, p)", "Global r 6, Global w 12"),
        ("atomic_add(&tile[0][0], u[0]); sincos(f, p)", "Global r 4, Local rw 4, Global w 4"),
        (
            "async_work_group_copy(tile[0], u, 4, 0); write_imagef(im, (int2)0, 0)",
            "Local w 0, Global r 0, Global w 0",
        ),
        ("f = ({ __typeof__(v) own = v; own->w; })", "Global r 4"),
    ] {
        assert_eq!(accesses(statement), wanted, "{statement}");
    }
}

#[test]
fn expressions_have_the_types_of_opencl_c() {
    for (expression, size) in [
        ("table[0] + table[1]", 4),
        ("u[0] * 2L", 8),
        ("f * v[0].lo", 8),
        ("v[0] > 0", 16),
        ("convert_uchar4_sat(v[0])", 4),
        ("dot(v[0], v[1])", 4),
        ("clamp(v[0], 0.f, 1.f)", 16),
        ("get_global_id(0)", 8),
        ("tile[0]", 20),
        ("(unsigned short int)f", 2),
        ("(Body){.n = 1}", 32),
    ] {
        let tree = tree(&format!("{DECLARATIONS} char probe[sizeof({expression})]; }}"));
        assert_eq!(tree.types.size_of(tree.variables.last().unwrap().ty), Some(size), "{expression}");
    }
}

#[test]
fn enums_count_as_in_c_or_are_left_to_the_compiler() {
    let tree = tree(
        "enum { A = 010, B = A + 1, C, D = 'a', E = -7 / 2, F = (uchar)300, G = sizeof(float3), H = ~0u >> 31, I = 1L << 40,\
        J = elsewhere, K, L = A < B ? 1 << 4 : 0, }; void f() { enum { M }; }",
    );
    let constants = tree.constants.iter().map(|(name, value)| format!("{name}{}", human::join(value, "")));
    assert_eq!(human::join(constants, " "), "A8 B9 C10 D97 E-3 F G H1 I J K L16");
}

#[test]
fn what_lasts_between_launches_is_found_with_or_without_the_word_global() {
    let tree = tree(
        "int a = 1; global int b; static int c[2]; constant int d = 1; const int e = 1; sampler_t s = 0; constant int *p; int *const q = &(int){0};\
        int f(int); kernel void k() { static int g; static constant int h = 1; int i; }",
    );
    assert_eq!(human::join(tree.lasting_variables().map(|variable| variable.name.text), ""), "abcpqg");
}

#[test]
fn all_of_the_language_parses() {
    let tree = tree(
        "typedef int (^Op)(int); struct Node; struct Node { global struct Node *next; int pipe, generic; } __attribute__((packed));\
        static inline int __attribute__((overloadable)) f(int x[static 2], ...); _Static_assert(1, \"a\" \"b\");\
        __kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(read_only pipe int in, volatile __global int *restrict const out) {\
        int a[] = {[1] = 2, 3}, (*row)[2]; again: switch (*out) { case 1 ... 3: case 'a': default: break; }\
        __attribute__((opencl_unroll_hint(2))) for (;;) do if (a[0]) goto again; else if (a[1]) continue; else ; while (0);\
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^(local void *p) { out[0] = 1; }, 4u);\
        __asm__ volatile(\"nop\" : \"=r\"(a[0])); Op op = ^(int x) { return -x; }; return (void)op(vec_step(int3)); }\
        __kernel_exec(64, float4) void hinted(void) {}",
    );
    assert_eq!((tree.errors, tree.undeclared.len()), (0, 0), "{:?}", tree.undeclared);
    assert_eq!((tree.kernels().count(), tree.functions[0].params.len()), (2, 2));
    assert_eq!(tree.types.get(tree.variable(tree.functions[0].params[0]).ty), Type::Opaque);
}

#[test]
fn statements_nest_and_know_their_tokens() {
    let tree = tree(
        "void f(int n) { for (int k = 0; k < n; k++) if (k) break; else if ((n)) @; else continue;
        again: do n--; while (n > 1); switch (n) { case 1: goto again; default: return; } }",
    );
    let show = |id: StmtId| {
        let own = tree.statement(id);
        let ends = [own.tokens.start, own.tokens.end - 1].map(|at| tree.tokens[at as usize].text);
        let head = [own.condition, own.step].into_iter().flatten().map(|id| spell(tree.text(id).to_vec()));
        let parts = [format!("{:?} {}…{}", own.kind, ends[0], ends[1])].into_iter().chain(head);
        " ".repeat(tree.enclosing(id).count()) + &human::join(parts, " | ")
    };
    assert_eq!(
        tree.statements_of(&tree.functions[0]).map(show).collect::<Vec<_>>(),
        [
            "Block {…}",
            " For for…; | k < n | k++",
            "  Declaration int…;",
            "  If if…; | k",
            "   Break break…;",
            "   If if…; | (n)",
            "    Broken @…;",
            "    Continue continue…;",
            " Do do…; | n > 1",
            "  Expression n…;",
            " Switch switch…} | n",
            "  Block {…}",
            "   Goto goto…;",
            "   Return return…;",
        ]
    );
}

#[test]
fn expressions_know_their_tokens() {
    let tree = tree("void f(int2 *p) { int a[1] = {-(*p).x++ * (int)g(p[0])}; }");
    let texts = tree.exprs_of(&tree.functions[0]).map(|id| spell(tree.text(id).to_vec()));
    assert_eq!(
        human::join(texts.take(13), "  "),
        "a[1]  p  (*p)  (*p).x  (*p).x++  -(*p).x++  p  0  p[0]  g(p[0])  (int)g(p[0])  \
        -(*p).x++ * (int)g(p[0])  {-(*p).x++ * (int)g(p[0])}"
    );
}

#[test]
fn an_array_is_as_long_as_its_list_unless_braces_are_left_out() {
    let size = |list: &str| {
        let tree = tree(&format!("constant int a[][2] = {list};"));
        tree.types.size_of(tree.variables[0].ty)
    };
    assert_eq!(["{{1, 2}, {3}}", "{1, 2, 3, 4}", "{[3] = {1}}"].map(size), [Some(16), None, None]);
}

#[test]
fn a_mistake_costs_only_its_statement() {
    let tree = tree(
        "template <int N> struct S { int a; }; kernel void a(global int *x, global int *y) { x[0] = @ 1; if (x { } y[0] = 1;\
        kernel void b(global int *z) { z[0] = 1 } } kernel void c() {}",
    );
    assert_eq!(human::join(tree.kernels().map(|kernel| kernel.name.text), ""), "abc");
    assert!(KernelUse::of(&tree, "a").param("y").written && KernelUse::of(&tree, "b").param("z").written);
}

#[test]
fn undeclared_names_are_told_apart_by_their_use() {
    let tree = tree(
        "INLINE real f(GLOBAL const T *p) { U *q; local int t[LEN]; return (V)g(p[N]) + sizeof(W) + FLT_MAX + later(); } int later() {}",
    );
    let used = tree.undeclared.iter().map(|used| format!("{} {:?}", used.name.text, used.role));
    assert_eq!(
        human::join(used, ", "),
        "INLINE Qualifier, real Type, GLOBAL Qualifier, T Type, U Type, LEN Length, V Type, g Function, N Value, W Type, W Type"
    );
}

#[test]
fn long_chains_parse_and_deep_nests_are_skipped() {
    let errors = |body: String| {
        let tree = tree(&format!(
            "kernel void k(global int *a, int n) {{ {body} a[0] = 1; }} kernel void next() {{}}"
        ));
        assert!(KernelUse::of(&tree, "k").param("a").written && tree.function("next").is_some());
        tree.errors
    };
    assert_eq!(errors(format!("n = 1{};", " + n".repeat(50_000))), 0);
    assert_eq!(errors("if (n) n = 1; else ".repeat(5000)), 0);
    for (open, close) in [
        ("(", ")"),
        ("-", ""),
        ("(int)", ""),
        ("n = ", ""),
        ("a[", "]"),
        ("", "[0]"),
        ("sizeof ", ""),
        ("({", ";})"),
        ("^{", ";}"),
    ] {
        assert!(
            errors(format!("{}n{};", open.replace('-', "- ").repeat(5000), close.repeat(5000))) > 0,
            "{open}"
        );
    }
    for (open, close) in [("{", "}"), ("struct {", "} a;"), ("for (;;) {", "}")] {
        assert!(errors(open.repeat(5000) + &close.repeat(5000)) > 0, "{open}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, ..crate::host::seeded::config() })]

    #[test]
    fn broken_code_around_a_kernel_is_survived(noise in r#"([(){}\[\];,=*&<"'é^.?:/-]|\+\+|->|struct |enum |typedef |local |for |while |do |if |else |case |sizeof |__attribute__|int |float4 |a |b |k|T |get_global_id|vload4|1){0,30}"#) {
        let tree = tree(&format!("kernel void k(global int *a, int b) {{ {noise} }} {noise}"));
        prop_assert!((1..=3).contains(&KernelUse::of(&tree, "k").dimensions));
        prop_assert!(tree.function("k").is_some());
        for id in tree.exprs_of(&tree.functions[0]) {
            prop_assert!(tree.text(id).len() <= tree.parent(id).map_or(usize::MAX, |outer| tree.text(outer).len()));
        }
    }
}
