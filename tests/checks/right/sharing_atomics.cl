// The atomic functions of OpenCL 1.2, alone and beside plain accesses.

//@ global 256
//@ local 64
//@ arg in[256] = iota
//@ arg count[1] = zeros

//@ variant histogram_in_two_levels
//@ arg bins[8] = zeros
//@ expect bins = 32
kernel void histogram_in_two_levels(global const int *in, global int *bins) {
    local int near[8];
    int l = get_local_id(0);
    if (l < 8) near[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&near[in[get_global_id(0)] % 8]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 8) atomic_add(&bins[l], near[l]);
}

//@ variant compaction
//@ arg out[86]
//@ unordered out
//@ expect out = 3 * i
kernel void compaction(global const int *in, global int *out, global int *count) {
    int value = in[get_global_id(0)];
    if (value % 3 == 0) out[atomic_inc(count)] = value;
}

//@ variant block_reserved_by_the_group
//@ arg out[128]
//@ unordered out
//@ expect out = 2 * i
kernel void block_reserved_by_the_group(global const int *in, global int *out, global int *count) {
    local int kept, start;
    int value = in[get_global_id(0)];
    if (get_local_id(0) == 0) kept = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int slot = value % 2 ? -1 : atomic_inc(&kept);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) start = atomic_add(count, kept);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slot >= 0) out[start + slot] = value;
}

//@ variant several_functions_on_one_word
//@ expect count = 255
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable

kernel void several_functions_on_one_word(global const int *in, global int *count) {
    int value = in[get_global_id(0)];
    if (value % 2) atomic_max(count, value);
    else atom_or(count, value & 1);
}

//@ variant winner_takes_the_slot
//@ arg owners[16] = -1
//@ arg out[16]
//@ expect out = i
kernel void winner_takes_the_slot(global int *owners, global int *out) {
    int i = get_global_id(0);
    if (atomic_cmpxchg(&owners[i % 16], -1, i) == -1) out[i % 16] = i % 16;
}

//@ variant product_by_compare_and_swap
//@ arg count[1] = ones
//@ expect count = 256
kernel void product_by_compare_and_swap(global int *count) {
    if (get_global_id(0) % 32) return;
    int seen = atomic_add(count, 0), assumed;
    do {
        assumed = seen;
        seen = atomic_cmpxchg(count, assumed, 2 * assumed);
    } while (seen != assumed);
}

//@ variant atomic_beside_a_plain_field
//@ arg tally[1] = {hits: 0, limit: 100}
//@ expect tally.hits = 100
typedef struct { int hits, limit; } Tally;

kernel void atomic_beside_a_plain_field(global const int *in, global Tally *tally) {
    if (in[get_global_id(0)] < tally->limit) atomic_inc(&tally->hits);
}

//@ variant counter_of_the_group
//@ arg out[4]
//@ expect out = 128
kernel void counter_of_the_group(global int *out) {
    global int *mine = out + get_group_id(0);
    if (get_local_id(0) == 0) *mine = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(mine);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 63) *mine *= 2;
}

//@ variant counted_then_read
//@ arg out[256]
//@ run count_all(count)
//@ run spread(count, out)
//@ expect out = 256
kernel void count_all(global int *count) {
    atomic_inc(count);
}

kernel void spread(global const int *count, global int *out) {
    out[get_global_id(0)] = count[0];
}
