//! Advice is on the right line, its fix works, and a good kernel gets none.

use serde_json::Value;

use crate::support::{Finished, Project, in_repository};

fn profile(source: &str) -> Finished {
    Project::portable_with(source).clplay(&["profile", "k.cl", "--json", "--once"]).exits(0)
}

fn advice(variant: &Value) -> &[Value] {
    variant["profile"]["advice"].as_array().unwrap_or_else(|| panic!("no profile in {variant:#}"))
}

/// The source has a variant as it stands and one that follows the hint, and they must agree. The first
/// is to get one piece of advice, on the line that is marked `// here`, and the second none.
///
/// Most choose by an argument, so that one build serves both.
#[track_caller]
fn is_cured(source: &str, message: &str, hint: &str) {
    let json = profile(&format!("{source}\n//@ compare\n")).json();
    let [slow, fixed] = &json["variants"].as_array().unwrap()[..] else { panic!("{json:#}") };
    let [told] = advice(slow) else { panic!("{:#?}", advice(slow)) };
    assert_eq!(
        told["line"],
        source.lines().position(|line| line.ends_with("// here")).unwrap() + 1,
        "{told}"
    );
    assert!(told["message"].as_str().unwrap().contains(message), "{told}");
    assert!(told["hint"].as_str().unwrap().contains(hint), "{told}");
    assert_eq!(advice(fixed), [] as [Value; 0]);
}

#[test]
fn of_the_measured_patterns_only_the_bad_ones_get_advice() {
    let source = std::fs::read_to_string(in_repository("tests/counters/patterns.cl")).unwrap();
    let mut told = Vec::new();
    for variant in profile(&source).json()["variants"].as_array().unwrap() {
        for advice in advice(variant) {
            let message = advice["message"].as_str().unwrap();
            told.push(format!("{} {}: {message}", variant["name"].as_str().unwrap(), advice["line"]));
        }
    }
    assert_eq!(
        told,
        [
            "stride_2 14: neighbours read `in` 8 bytes apart, so 1 byte in 2 is used",
            "stride_32 19: neighbours read `in` 128 bytes apart, so 1 byte in 8 is used",
            "half_active 35: only 16 of a warp's 32 lanes run this at a time, and the others wait",
            "tile_column 43: 8-way bank conflict: neighbours read `tile` 64 bytes apart, so they share banks \
             and take turns",
        ]
    );
}

#[test]
fn swapping_the_ids_cures_a_walk_down_columns() {
    let source = "//@ global 64, 64
        //@ local 16, 16
        //@ arg in[64, 64] = iota
        //@ arg out[64, 64]
        //@ let fixed in 0, 1
        kernel void k(global const int *in, global int *out, int fixed) {
            int row = get_global_id(fixed), col = get_global_id(1 - fixed);
            out[row * 64 + col] = 2 * in[row * 64 + col]; // here
        }";
    is_cured(source, "256 bytes apart", "swap the ids");
}

#[test]
fn a_tile_cures_a_transposition_and_the_named_padding_cures_the_tile() {
    let source = |sweep: &str, [store, load]: [&str; 2]| {
        format!(
            "//@ global 64, 64
            //@ local 16, 16
            //@ arg in[64, 64] = iota
            //@ arg out[64, 64]
            {sweep}
            kernel void k(global const int *in, global int *out, int tiled) {{
                local int tile[16][16 + PAD];
                int x = get_local_id(0), y = get_local_id(1);
                int left = get_group_id(0) * 16, top = get_group_id(1) * 16;
                int value = in[(top + y) * 64 + left + x];
                if (!tiled) out[(left + x) * 64 + top + y] = value; {store}
                if (tiled) tile[y][x] = value;
                barrier(CLK_LOCAL_MEM_FENCE);
                if (tiled) out[(left + y) * 64 + top + x] = tile[x][y]; {load}
            }}"
        )
    };
    let by_tile = source("#define PAD 1\n//@ let tiled in 0, 1", ["// here", ""]);
    is_cured(&by_tile, "neighbours write `out`", "a tile in local memory");
    let by_padding = source("//@ define PAD in 0, 1\n//@ let tiled = 1", ["", "// here"]);
    is_cured(&by_padding, "8-way bank conflict", "`tile[16][16 + 1]`");
}

#[test]
fn arrays_of_their_own_cure_the_fields_of_a_struct() {
    let source = "//@ global 1024
        //@ local 256
        //@ arg bodies[1024] = zeros
        //@ arg mass[1024] = zeros
        //@ arg out[1024]
        //@ let fixed in 0, 1
        typedef struct { float x, y, z, mass; } Body;
        kernel void k(global const Body *bodies, global const float *mass, global float *out, int fixed) {
            int i = get_global_id(0);
            out[i] = fixed ? mass[i] : bodies[i].mass; // here
        }";
    is_cured(source, "16 bytes apart, so 1 byte in 4", "structure of arrays");
}

#[test]
fn taking_turns_cures_a_chunk_for_each_work_item() {
    let source = "//@ global 1024
        //@ local 256
        //@ arg in[16K] = iota
        //@ arg out[16K]
        //@ let fixed in 0, 1
        kernel void k(global const int *in, global int *out, int fixed) {
            for (int k = 0; k < 16; k++) {
                int i = fixed ? k * get_global_size(0) + get_global_id(0) : get_global_id(0) * 16 + k;
                out[i] = in[i]; // here
            }
        }";
    is_cured(source, "64 bytes apart", "k * get_global_size(0) + get_global_id(0)");
}

#[test]
fn wide_groups_cure_short_rows() {
    let source = "//@ global 64, 64
        //@ let width in 2, 32
        //@ local width, 128 / width
        //@ arg out[64, 64]
        kernel void k(global int *out) {
            out[get_global_id(1) * 64 + get_global_id(0)] = 1; // here
        }";
    is_cured(source, "in pieces of 8 bytes", "`local 32, 4`");
}

#[test]
fn a_local_copy_cures_a_table_in_global_or_constant_memory() {
    let source = |space: &str| {
        format!(
            "//@ global 1024
            //@ local 256
            //@ arg table[256] = iota
            //@ arg in[1024] = random(0, 256)
            //@ arg out[1024]
            //@ let fixed in 0, 1
            kernel void k({space} int *table, global const int *in, global int *out, int fixed) {{
                local int copy[256];
                if (fixed) copy[get_local_id(0)] = table[get_local_id(0)];
                barrier(CLK_LOCAL_MEM_FENCE);
                int sum = 0, value = in[get_global_id(0)];
                for (int k = 1; k < 256; k += 2)
                    sum += fixed ? copy[value * k & 255] : table[value * k & 255]; // here
                out[get_global_id(0)] = sum;
            }}"
        )
    };
    is_cured(&source("global const"), "scattered", "local memory");
    is_cured(&source("constant"), "constant memory serves one at a time", "local memory");
}

/// Level 0 adds with an atomic for each value, and the others in ever better trees.
fn reduction(levels: &str, marked: usize) -> String {
    let mark = |level: usize| if level == marked { "// here" } else { "" };
    format!(
        "//@ global 1024
        //@ local 256
        //@ arg in[1024] = iota
        //@ arg total[1] = zeros
        //@ let level in {levels}
        kernel void k(global const int *in, global int *total, int level) {{
            local int sums[256];
            int id = get_local_id(0);
            sums[id] = in[get_global_id(0)];
            if (level == 0) atomic_add(total, sums[id]); {}
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int step = 1; level == 1 && step < 256; step *= 2) {{
                if (id % (2 * step) == 0) sums[id] += sums[id + step]; {}
                barrier(CLK_LOCAL_MEM_FENCE);
            }}
            for (int step = 1; level == 2 && step < 256; step *= 2) {{
                if (2 * step * id < 256) sums[2 * step * id] += sums[2 * step * id + step]; {}
                barrier(CLK_LOCAL_MEM_FENCE);
            }}
            for (int step = 128; level == 3 && step > 0; step /= 2) {{
                if (id < step) sums[id] += sums[id + step];
                barrier(CLK_LOCAL_MEM_FENCE);
            }}
            if (level > 0 && id == 0) atomic_add(total, sums[0]);
        }}",
        mark(0),
        mark(1),
        mark(2)
    )
}

#[test]
fn a_packed_tree_cures_each_worse_reduction() {
    is_cured(&reduction("0, 3", 0), "one address of `total`", "with a tree");
    is_cured(&reduction("1, 3", 1), "lanes run this at a time", "consecutive ids");
    is_cured(&reduction("2, 3", 2), "bank conflict on average", "halve the step");
}

#[test]
fn local_counts_cure_a_histogram() {
    let source = "//@ global 1024
        //@ local 256
        //@ arg in[1024] = random(0, 256)
        //@ arg bins[256] = zeros
        //@ let fixed in 0, 1
        kernel void k(global const int *in, global int *bins, int fixed) {
            local int counts[256];
            int id = get_local_id(0), value = in[get_global_id(0)];
            counts[id] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (fixed) atomic_inc(&counts[value]);
            else atomic_inc(&bins[value]); // here
            barrier(CLK_LOCAL_MEM_FENCE);
            if (fixed) atomic_add(&bins[id], counts[id]);
        }";
    is_cured(source, "atomics on `bins`", "a copy of `bins` in local memory");
}

#[test]
fn local_memory_cures_a_private_array() {
    let source = "//@ global 1024
        //@ local 128
        //@ arg in[1024] = random(0, 1000)
        //@ arg out[1024]
        //@ let fixed in 0, 1
        kernel void k(global const int *in, global int *out, int fixed) {
            local int shared[8][128];
            int own[8], id = get_local_id(0), sum = in[get_global_id(0)];
            for (int k = 0; k < 8; k++) own[k] = shared[k][id] = sum >> k;
            for (int k = 0; k < 32; k++) sum += fixed ? shared[sum & 7][id] : own[sum & 7]; // here
            out[get_global_id(0)] = sum;
        }";
    is_cured(source, "private array", "get_local_id(0) as the last index");
}

#[test]
fn a_shuffle_cures_the_subscript_of_a_vector() {
    let source = "//@ global 1024
        //@ arg in[1024] = random(0, 1000)
        //@ arg out[1024]
        //@ let fixed in 0, 1
        kernel void k(global const int4 *in, global int *out, int fixed) {
            int4 v = in[get_global_id(0)];
            int sum = 0;
            for (int k = 0; k < 32; k++) sum += fixed ? shuffle(v, (uint2)(sum & 3)).x : v[sum & 3]; // here
            out[get_global_id(0)] = sum;
        }";
    is_cured(source, "a vector is subscripted", "`shuffle`");
}

#[test]
fn the_named_sizes_cure_a_launch() {
    let source = |launch: &str| {
        format!(
            "//@ arg out[96K]
            {launch}
            kernel void k(global int *out, local int *spare) {{ // here
                for (int i = get_global_id(0); i < 96 * 1024; i += get_global_size(0)) out[i] = i;
            }}"
        )
    };
    let odd = source("//@ global 96K\n//@ let size in 48, 128\n//@ local size\n//@ arg spare[1]");
    is_cured(&odd, "16 of its 64 lanes never work", "such as 128");
    let few = source("//@ let groups in 1, 384\n//@ global 128 * groups\n//@ local 128\n//@ arg spare[1]");
    is_cured(&few, "only 1 group of 128", "hundreds of groups");
    let large = source("//@ global 96K\n//@ local 64\n//@ let kib in 32, 13\n//@ arg spare[kib * 256]");
    is_cured(&large, "only 12 of its 64 warps", "at most 13 KiB");
}

#[test]
fn short_branches_guards_of_rows_and_vectors_of_three_get_none() {
    let source = "//@ global 4096\n//@ local 256\n//@ arg in[16K] = random(-1, 1)\n//@ arg out[16K] = zeros
        kernel void rectify(global const float *in, global float *out) {
            int i = get_global_id(0);
            if (in[i] > 0)
                out[i] = in[i];
            else
                out[i] = 0;
        }
        kernel void colours(global const float *in, global float *out) {
            vstore3(vload3(get_global_id(0), in), get_global_id(0), out);
        }
        //@ kernel narrow
        //@ global 64, 128
        //@ local 32, 8
        kernel void narrow(global const float *in, global float *out) {
            int x = get_global_id(0), y = get_global_id(1);
            if (x >= 40) return;
            out[y * 40 + x] = in[y * 40 + x];
        }";
    for variant in profile(source).json()["variants"].as_array().unwrap() {
        assert_eq!(advice(variant), [] as [Value; 0], "{}", variant["name"]);
    }
}

#[test]
fn a_tile_of_bytes_is_padded_by_a_whole_word() {
    let source = "//@ global 32, 32\n//@ local 32, 32\n//@ arg out[32, 32]\n//@ define PAD in 0, 4
        kernel void k(global uchar *out) {
            local uchar tile[32][32 + PAD];
            int x = get_local_id(0), y = get_local_id(1);
            tile[y][x] = x;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[y * 32 + x] = tile[x][y]; // here
        }";
    is_cured(source, "8-way bank conflict", "`tile[32][32 + 4]`, which leaves no conflict");
}

#[test]
fn a_helper_is_judged_by_the_kernel_that_calls_it() {
    let source =
        "//@ global 1024\n//@ arg a[1024]\n//@ local 256\n//@ run wide(a)\n//@ local 8\n//@ run narrow(a)
        kernel void wide(global int *a) { a[get_global_id(0)] = 1; }
        int mixed(int x) { for (int k = 0; k < 20; k++) x = x * 3 % 1001; return x; }
        kernel void narrow(global int *a) { a[get_global_id(0)] = mixed(a[get_global_id(0)]); }";
    let json = profile(source).json();
    let told: Vec<_> = advice(&json["variants"][0]).iter().map(|own| (&own["cause"], &own["line"])).collect();
    assert_eq!(told, [(&"partial_warps".into(), &9.into())]);
}

#[test]
fn the_samples_of_good_matrix_products_get_none() {
    let source = std::fs::read_to_string(in_repository("samples/matmul.cl")).unwrap();
    for variant in profile(&source).json()["variants"].as_array().unwrap() {
        assert_eq!(advice(variant), [] as [Value; 0], "{}", variant["name"]);
    }
}
