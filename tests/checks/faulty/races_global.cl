// Races on global memory. Nothing here strays or diverges.

//@ global 256
//@ local 64
//@ arg in[256] = iota
//@ arg data[256] = iota
//@ arg out[256] = zeros

//@ variant plain_total
kernel void plain_total(global const int *in, global int *out) {
    out[0] += in[get_global_id(0)]; // fault: race
}

//@ variant plain_histogram
kernel void plain_histogram(global const int *in, global int *out) {
    out[in[get_global_id(0)] % 10]++; // fault: race
}

//@ variant smooth_in_place
kernel void smooth_in_place(global int *data) {
    int i = get_global_id(0);
    if (i == 0 || i == 255) return;
    int mean = (data[i - 1] + data[i + 1]) / 2 + 1; // fault: race
    data[i] = mean; // fault: race
}

// A barrier orders the work-items of one group only.
//@ variant barrier_between_groups
kernel void barrier_between_groups(global int *data, global int *out) {
    int i = get_global_id(0);
    data[i] = 3 * i + 1; // fault: race
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = data[(i + 64) % 256]; // fault: race
}

//@ variant local_fence_for_global_data
kernel void local_fence_for_global_data(global int *data, global int *out) {
    int i = get_global_id(0);
    data[i] = 3 * i + 1; // fault: race
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = data[i ^ 1]; // fault: race
}

//@ variant local_id_for_global_id
kernel void local_id_for_global_id(global const int *in, global int *out) {
    out[get_local_id(0)] = in[get_global_id(0)]; // fault: race
}

//@ variant height_for_width
//@ global 32, 8
//@ local 8, 8
kernel void height_for_width(global int *out) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * get_global_size(1) + x] = 100 * y + x; // fault: race
}

// Two of half a million targets are equal, in groups far from either end.
//@ variant one_collision_in_a_scatter
//@ global 512K
//@ arg in[512K] = i == 300000 ? 200000 : i
//@ arg out[512K] = zeros
kernel void one_collision_in_a_scatter(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[in[i]] = i; // fault: race
}

//@ variant chunks_that_overlap
//@ global 32
//@ local 8
kernel void chunks_that_overlap(global int *out) {
    int i = get_global_id(0);
    for (int k = i * 8; k <= i * 8 + 8 && k < 256; k++)
        out[k] = i; // fault: race
}

//@ variant shift_onto_itself
//@ run shift(data, data)
kernel void shift(global const int *from, global int *to) {
    int i = get_global_id(0);
    int next = from[min(i + 1, 255)]; // fault: race
    to[i] = next; // fault: race
}

// Only the third launch has a stride at which two work-items meet.
//@ variant late_round_of_a_pipeline
//@ global 64
//@ local 16
//@ repeat 3 as t
//@ run add_pairs(data, 256 >> (t + 1))
//@ end
kernel void add_pairs(global int *data, int stride) {
    int i = get_global_id(0);
    int other = data[i + stride]; // fault: race
    data[i] += other; // fault: race
}

// The writer of data[0] is one of its many readers.
//@ variant normalize_by_the_first
//@ arg data[256] = i + 2
kernel void normalize_by_the_first(global int *data) {
    int first = data[0]; // fault: race
    data[get_global_id(0)] = 1000 / first; // fault: race
}
