// Accesses outside buffers.

//@ global 64
//@ local 16
//@ arg in[64] = iota
//@ arg out[64]

//@ variant range_rounded_up
//@ arg out[60]
kernel void range_rounded_up(global const int *in, global int *out) {
    out[get_global_id(0)] = in[get_global_id(0)]; // fault: bounds out
}

//@ variant read_before_the_start
kernel void read_before_the_start(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = in[i] - in[i - 1]; // fault: bounds in[-1]
}

//@ variant read_just_past_the_end
kernel void read_just_past_the_end(global const int *in, global int *out) {
    int i = get_global_id(0);
    int next = in[i + 1]; // fault: bounds in[64]
    out[i] = i < 63 ? next : 0;
}

//@ variant write_before_the_start
kernel void write_before_the_start(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[62 - i] = in[i]; // fault: bounds out[-1]
}

//@ variant unsigned_index_wraps_round
kernel void unsigned_index_wraps_round(global const int *in, global int *out) {
    uint i = get_global_id(0);
    out[i] = in[max(i - 1, 0u)]; // fault: bounds in[4294967295]
}

//@ variant one_wild_target_among_many
//@ global 64K
//@ arg in[64K] = i == 33333 ? 900000000 : i
//@ arg out[64K]
kernel void one_wild_target_among_many(global const int *in, global int *out) {
    out[in[get_global_id(0)]] = 1; // fault: bounds out[900000000]
}

//@ variant vload_offset_in_elements
kernel void vload_offset_in_elements(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = vload4(i, in).x; // fault: bounds in
}

//@ variant cast_to_a_wider_type
//@ arg out[62]
//@ global 16
kernel void cast_to_a_wider_type(global int *out) {
    ((global int4 *)out)[get_global_id(0)] = (int4)(1); // fault: bounds out
}

//@ variant row_pointer_in_a_helper
int below(global const int *row, int x) {
    return row[8 + x]; // fault: bounds in
}

kernel void row_pointer_in_a_helper(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = below(in + i / 8 * 8, i % 8);
}

//@ variant signed_byte_as_a_bin
//@ arg text[64] = i == 20 ? -23 : i
//@ arg out[256] = zeros
kernel void signed_byte_as_a_bin(global const char *text, global int *out) {
    atomic_inc(out + text[get_global_id(0)]); // fault: bounds out[-23]
}

//@ variant constant_weights
//@ arg weights[3] = [1, 2, 1]
kernel void constant_weights(constant int *weights, global int *out) {
    int sum = 0;
    for (int k = -1; k <= 1; k++)
        sum += weights[k]; // fault: bounds weights[-1]
    out[get_global_id(0)] = sum;
}

//@ variant copy_with_a_halo
kernel void copy_with_a_halo(global const int *in, global int *out) {
    local int window[18];
    event_t copied = async_work_group_copy(window, in + get_group_id(0) * 16, 18, 0); // fault: bounds in
    wait_group_events(1, &copied);
    out[get_global_id(0)] = window[get_local_id(0)];
}

//@ variant second_step_of_a_pipeline
//@ arg half_as_many[32]
//@ global 32
//@ run add_neighbours(in, half_as_many)
//@ run add_neighbours(half_as_many, out)
kernel void add_neighbours(global const int *from, global int *to) {
    int i = get_global_id(0);
    to[i] = from[2 * i] + from[2 * i + 1]; // fault: bounds
}
