// Indices and pointers that go to the very edge of their arrays.

//@ global 64
//@ local 16
//@ arg in[64] = iota
//@ arg out[64]

//@ variant guarded_by_short_circuits
//@ expect out = (i > 0 && in[i - 1] > 5) + (i < 63 ? in[i + 1] : 0)
kernel void guarded_by_short_circuits(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = (i > 0 && in[i - 1] > 5) + (i < 63 ? in[i + 1] : 0);
}

//@ variant pointer_one_past_the_end
//@ expect out = sum(in)
kernel void pointer_one_past_the_end(global const int *in, global int *out) {
    int sum = 0;
    for (global const int *p = &in[64]; p != in;) sum += *--p;
    out[get_global_id(0)] = sum;
}

//@ variant negative_index_from_the_middle
//@ expect out = 2 * (i % 16 + 1)
kernel void negative_index_from_the_middle(global const int *in, global int *out) {
    local int window[18];
    int l = get_local_id(0);
    for (int k = l; k < 18; k += 16) window[k] = in[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    local const int *centre = window + l + 1;
    out[get_global_id(0)] = centre[-1] + centre[1];
}

//@ variant pointer_chosen_at_run_time
//@ arg few[4] = [9, 8, 7, 6]
//@ expect out = i < 4 ? few[i] : in[i]
kernel void pointer_chosen_at_run_time(global const int *few, global const int *in, global int *out) {
    int i = get_global_id(0);
    global const int *source = i < 4 ? few : in;
    out[i] = source[i];
}

//@ variant pointers_kept_in_a_struct_and_an_array
//@ arg few[4] = [9, 8, 7, 6]
//@ expect out = few[i % 4] + in[i]
typedef struct { global const int *values; int count; } Span;

kernel void pointers_kept_in_a_struct_and_an_array(global const int *few, global const int *in, global int *out) {
    Span spans[2] = {{few, 4}, {in, 64}};
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k < 2; k++) sum += spans[k].values[i % spans[k].count];
    out[i] = sum;
}

//@ variant helper_for_arrays_of_two_sizes
//@ expect out = 2 + 5 * i
int sum_of(const int *values, int count) {
    int sum = 0;
    while (count--) sum += *values++;
    return sum;
}

kernel void helper_for_arrays_of_two_sizes(global int *out) {
    int i = get_global_id(0);
    int two[] = {1, 1}, five[5] = {i, i, i, i, i};
    out[i] = sum_of(two, sizeof two / sizeof two[0]) + sum_of(five, 5);
}

//@ variant index_with_a_side_effect
//@ expect out = 3 * i + 3
kernel void index_with_a_side_effect(global int *out) {
    int i = get_global_id(0), stack[3], top = 0, sum = 0;
    while (top < 3) {
        int value = i + top;
        stack[top++] = value;
    }
    while (top > 0) sum += stack[--top];
    out[i++] = sum + 0 * sizeof(stack[top + 100]);
}

//@ variant tile_cleared_as_a_flat_array
//@ expect out = 15 - i % 16
kernel void tile_cleared_as_a_flat_array(global int *out) {
    local int tile[4][4];
    int l = get_local_id(0);
    ((local int *)tile)[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[3 - l / 4][3 - l % 4];
}

// A vload3 reads three elements, and a half is two bytes.
//@ variant last_triple_and_last_half
//@ arg in[192] = iota
//@ arg halves[64] = iota
//@ expect out = 4 * i + 2
kernel void last_triple_and_last_half(global const int *in, global const half *halves, global int *out) {
    int i = get_global_id(0);
    out[i] = vload3(i, in).z + (int)vload_half(i, halves);
}

//@ variant index_that_wraps_round_and_back
//@ expect out = i == 0 ? -1 : in[i - 1]
kernel void index_that_wraps_round_and_back(global const int *in, global int *out) {
    uint before = get_global_id(0) - 1;
    out[before + 1] = before < 64 ? in[before] : -1;
}

//@ variant table_and_null_pointer
//@ expect out = (1 << i % 4) + (i % 2 ? in[i] : 0)
constant int POWERS[] = {1, 2, 4, 8};

kernel void table_and_null_pointer(global const int *in, global int *out) {
    int i = get_global_id(0);
    global const int *bias = 0;
    if (i % 2) bias = in;
    out[i] = POWERS[i & 3] + (bias ? bias[i] : 0);
}
