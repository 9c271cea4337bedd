//! Every type that a kernel can take.

use std::process::Command;

use crate::support::Project;

const SCALARS: [&str; 10] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];

/// What NumPy prints for an expression in which `load(NAME)` is a dumped buffer of the variant.
fn numpy(project: &Project, variant: &str, expression: &str) -> String {
    let script = format!(
        "import numpy\nload = lambda name: numpy.load(f'out/{variant}/{{name}}.npy')\nprint({expression})"
    );
    let output = Command::new("/usr/bin/python3")
        .args(["-c", &script])
        .current_dir(project.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// A kernel that adds a value to a buffer for each width of the scalar.
fn all_widths(scalar: &str) -> String {
    let widths = ["", "2", "3", "4", "8", "16"];
    let each =
        |text: &str| widths.map(|width| text.replace('T', &format!("{scalar}{width}")).replace('#', width));
    format!(
        "//@ kernel of_{scalar}\n//@ global 5\n{}kernel void of_{scalar}({}) {{ {} }}\n",
        each("//@ arg b_T[5] = iota\n//@ arg v_T = 3\n//@ expect b_T = range(3, 1)\n").concat(),
        each("global T *b_T, T v_T").join(", "),
        each("b_T[get_global_id(0)] += v_T;").concat()
    )
}

#[test]
fn every_scalar_and_vector_passes_by_pointer_and_by_value() {
    let project = Project::with(&SCALARS.map(all_widths).concat());
    assert_eq!(project.once(&["--dump", "out"]).exits(0).column("status"), ["ok"; 10]);
    let shown = numpy(
        &project,
        "of_ushort",
        "load('b_ushort3').dtype, load('b_ushort3').shape, load('b_ushort3')[1], load('b_ushort').shape, load('b_ushort4').shape",
    );
    assert_eq!(shown, "uint16 (5, 3) [6 7 8] (5,) (5, 4)");
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn every_scalar_and_vector_passes_on_intel_and_half_too() {
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{}{}",
        SCALARS.map(all_widths).concat(),
        all_widths("half")
    );
    assert_eq!(Project::with(&source).on_intel().once(&[]).exits(0).column("status"), ["ok"; 11]);
}

const NAMED_TYPES: &str = "
//@ global 2
#define REAL float
#define PAIR(t) t##2
typedef REAL real;
typedef PAIR(float) complex;
typedef unsigned long long_t;
typedef enum { ADD, MUL = 7 } Op;
enum Side { LEFT, RIGHT };
typedef global short *Shorts;
typedef float Row[3];

//@ kernel aliases
//@ arg a[2] = [1.5, 2.5]
//@ arg z = [1, 2]
//@ arg big = 18446744073709551615
//@ arg op = MUL
//@ arg side = RIGHT
//@ arg rows[2] = iota
//@ arg s[2]
//@ arg echo[2]
//@ expect a = [5, 10]
//@ expect s = 8
//@ expect echo = 18446744073709551615 - i
kernel void aliases(global real *a, complex z, long_t big, Op op, enum Side side, Shorts s, global Row *rows, global unsigned long *echo) {
    int i = get_global_id(0);
    a[i] = a[i] * z.y + rows[i][2];
    s[i] = op + side;
    echo[i] = big - i;
}

//@ kernel spaces
//@ local 2
//@ arg taps = [10, 20]
//@ arg shared[2]
//@ arg halves[2] = [0.5, 0.25]
//@ arg count[1] = zeros
//@ arg raw[2] as int = iota
//@ expect halves = [20.5, 10.25]
//@ expect count = 1
kernel void spaces(constant real *taps, local real *shared, global half *halves, volatile global int *count, global void *raw) {
    int i = get_local_id(0);
    shared[i] = taps[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore_half(vload_half(i, halves) + shared[1 - i], i, halves);
    atomic_add(count, ((global int *)raw)[i]);
}

typedef struct { char tag; float3 at; } Point;
struct Body { uchar kind; Point ends[2]; double mass; short grid[2][3]; Op op; };
typedef struct __attribute__((packed)) { char c; int n; } Tight;
typedef union { uint bits; float real; } Word;

//@ kernel structs
//@ arg bodies[2] = {kind: iota, ends: {tag: 1, at: iota}, mass: 0.5, grid: iota, op: ADD}
//@ arg one = {kind: 9, ends: {tag: [3, 4], at: [1, 2, 3, 4, 5, 6]}, mass: 2, grid: 7, op: MUL}
//@ arg tight[2] = {c: 1, n: [100, 200]}
//@ arg words[2] = {bits: 0}
//@ expect bodies.mass = [8.5, 8.5]
//@ expect tight = {c: 4, n: [107, 207]}
//@ expect words.bits = 0x3f800000
kernel void structs(global struct Body *bodies, struct Body one, global Tight *tight, global Word *words) {
    int i = get_global_id(0);
    bodies[i].mass += one.mass + one.ends[1].at.z;
    bodies[i].op = one.op;
    tight[i].c = one.ends[1].tag;
    tight[i].n += one.grid[1][2];
    words[i].real = 1;
}
";

fn named_types_take_the_device_s_layout(project: Project) {
    project.write("k.cl", NAMED_TYPES);
    assert_eq!(project.once(&["--dump", "out"]).exits(0).column("status"), ["ok"; 3]);
    let bodies = "(b := load('bodies')).dtype.names, b['ends']['at'].shape, b['ends']['at'][1, 0], b['grid'][1, 1], b['op']";
    assert_eq!(
        numpy(&project, "structs", bodies),
        "('kind', 'ends', 'mass', 'grid', 'op') (2, 2, 3) [6. 7. 8.] [ 9 10 11] [7 7]"
    );
    assert_eq!(numpy(&project, "spaces", "load('halves').dtype"), "float16");
    project.write(
        "k.cl",
        NAMED_TYPES.lines().filter(|line| !line.starts_with("//@")).collect::<Vec<_>>().join("\n"),
    );
    assert_eq!(project.once(&[]).exits(0).column("status"), ["ok"; 3]);
}

#[test]
fn typedefs_enums_and_structs_take_the_device_s_layout() {
    named_types_take_the_device_s_layout(Project::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn typedefs_enums_and_structs_take_the_device_s_layout_on_intel() {
    named_types_take_the_device_s_layout(Project::new().on_intel());
}

const IMAGES: &str = "
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
//@ kernel line
//@ global 4
//@ arg steps[4] as r32f = [0, 2, 4, 8]
//@ arg smooth = sampler(linear, clamp_to_edge)
//@ expect between = [1, 3, 6, 8]
kernel void line(read_only image1d_t steps, sampler_t smooth, global float *between) {
    between[get_global_id(0)] = read_imagef(steps, smooth, get_global_id(0) + 1.0f).x;
}

//@ kernel plane
//@ arg in[2, 3] as rgba8 = iota
//@ arg flipped[2, 3] as rgba16ui
//@ expect flipped = (row * 3 + 2 - col) * 4 + lane
kernel void plane(read_only image2d_t in, write_only image2d_t flipped) {
    int x = get_global_id(0), y = get_global_id(1);
    write_imageui(flipped, (int2)(2 - x, y), convert_uint4_rte(255 * read_imagef(in, (int2)(x, y))));
}

//@ kernel volume
//@ arg cube[2, 3, 4] as r32i = iota
//@ arg layers[2, 3, 4] as r32i = 100
//@ arg total[2, 3, 4] as r32i
//@ expect total = i + 100
kernel void volume(read_only image3d_t cube, read_only image2d_array_t layers, write_only image3d_t total) {
    int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    write_imagei(total, p, read_imagei(cube, p) + read_imagei(layers, p));
}

//@ kernel texels
//@ arg table[4] as r32f = iota
//@ expect copied = i
kernel void texels(read_only image1d_buffer_t table, global float *copied) {
    copied[get_global_id(0)] = read_imagef(table, (int)get_global_id(0)).x;
}
";

fn images_keep_their_pixels(project: Project) {
    project.write("k.cl", IMAGES);
    project.once(&["-k", "line", "-k", "plane", "-k", "volume", "--dump", "out"]).exits(0);
    assert_eq!(numpy(&project, "plane", "load('flipped').shape, load('flipped').dtype"), "(2, 3, 4) uint16");
    project.once(&["-k", "texels"]).exits(2).says("image1d_buffer_t");
}

#[test]
fn images_of_one_to_three_dimensions_keep_their_pixels() {
    images_keep_their_pixels(Project::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn images_of_one_to_three_dimensions_keep_their_pixels_on_intel() {
    images_keep_their_pixels(Project::new().on_intel());
}

#[test]
fn a_wrong_argument_is_named_with_its_fix() {
    let project = Project::with(
        "typedef struct { float mass; } Body;
        kernel void k(read_only image2d_t in, sampler_t s, Body body, uchar small, int2 pair, local int *tile) {}",
    );
    for (directive, words) in [
        ("arg in[4, 4] as rgba9", "did you mean"),
        ("arg in[16]", "arg in[ROWS, COLS]"),
        ("arg s = sampler(repeat)", "add `normalized`"),
        ("arg body = {mas: 1}", "no field `mas`"),
        ("arg small = 256", "whole numbers from 0 to 255"),
        ("bytes -1", "cannot be -1"),
        ("arg small[4]", "passed by value"),
        ("arg pair = [1, 2, 3]", "takes 2"),
        ("arg tile[4] = zeros", "cannot be initialized"),
    ] {
        project.once(&["-e", directive]).exits(2).says(words);
    }
}

#[test]
fn a_bare_define_is_one_and_a_literal_keeps_its_type() {
    let project = Project::with(
        "//@ define ON\n//@ define HALF = 0.5f\n//@ expect out = 5
        kernel void k(global int *out) { out[get_global_id(0)] = ON + sizeof(HALF); }",
    );
    project.once(&[]).exits(0);
}

#[test]
fn texts_fill_buffers_and_give_their_lengths() {
    let project = Project::portable_with(
        r#"typedef struct { char name[4]; int id; } Entry;
        //@ variant count
        //@ run count
        //@ arg text = "abracadabra"
        //@ arg letter = 'a'
        //@ arg weight = 0x1.8p3
        //@ arg hits[1] = zeros
        //@ expect hits = 5 * 12
        kernel void count(global const char *text, char letter, float weight, global int *hits) {
            if (text[get_global_id(0)] == letter) atomic_add(hits, (int)weight);
        }
        //@ variant upper
        //@ arg words = text("words")
        //@ arg padded[16] = "é\" // "   // a comment, with a " in it
        //@ arg out[len(words) + len(padded)] = zeros
        //@ arg entries = [{name: "ab", id: 1}, {name: "wxyz", id: 2}]
        //@ global len(words)
        //@ run shout(words, padded, out, entries, "1234")
        //@ expect out = "AB\r\n\xffé\" /w4"
        kernel void shout(constant uchar *in, constant uchar *tail, global uchar *out, constant Entry *e, char4 v) {
            int i = get_global_id(0);
            out[i] = in[i] >= 'a' && in[i] <= 'z' ? in[i] - 32 : in[i];
            out[5 + i] = tail[i];
            if (i == 0) { out[10] = e[1].name[0] + e[0].name[2]; out[11] = v.w; }
        }"#,
    );
    project.write("words", b"ab\r\n\xff");
    let run = project.once(&[]).exits(0);
    assert_eq!(run.column("status"), ["ok"; 2]);
    assert_eq!(run.variant("count")["global"], serde_json::json!([11]));
    project.once(&["-k", "count", "-e", r#"arg letter = "a""#]).exits(2).says("is one char, not a text");
    project.write("words", b"\xef\xbb\xbfab");
    project.once(&["-k", "upper"]).exits(1).says("words is UTF-8 with a byte-order mark");
}

#[test]
fn any_pointer_can_be_given_elements_of_another_type() {
    let project = Project::portable_with(
        "typedef struct { int low, high; } Pair;
        //@ local 2
        //@ arg packed as uchar = [1, 0, 0, 0, 0, 1, 0, 0]
        //@ arg pairs[4] as int = range(10, 10)
        //@ arg tile[8] as uchar
        //@ arg out[4] as int
        //@ expect out = [11, 20, 286, 40]
        kernel void k(global const uint *packed, constant Pair *pairs, local int *tile, global int2 *out) {
            int i = get_global_id(0);
            tile[i] = packed[i];
            out[i] = (int2)(tile[i] + pairs[i].low, pairs[i].high);
        }",
    );
    assert_eq!(project.once(&[]).exits(0).column("status"), ["ok"]);
    project
        .once(&["-e", "arg out[3] as int", "-e", "expect out = [11, 20, 286]"])
        .exits(1)
        .says("wrote out[3], but out has 3");
}
