// Idioms that the specification does not promise to work, but that are in wide use and that
// clplay passes on purpose: writers of one value, the plain read that starts a compare-and-swap
// loop, a hand-off through a fence and an old atomic function, and stores to separate lanes.

//@ global 256
//@ local 64
//@ arg in[256] = iota
//@ arg out[1] = zeros

//@ variant many_raise_one_flag
//@ expect out = 1
kernel void many_raise_one_flag(global const int *in, global int *out) {
    if (in[get_global_id(0)] % 5 == 0) out[0] = 1;
}

//@ variant all_clear_one_local
//@ expect out = 4 * 64
kernel void all_clear_one_local(global int *out) {
    local int count;
    count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_add(out, count);
}

//@ variant sieve
//@ arg out[64] = zeros
//@ expect out = sum(k, 62, k + 2 < i && i % (k + 2) == 0) > 0
kernel void sieve(global uchar *out) {
    int factor = get_global_id(0) + 2;
    for (int k = 2 * factor; k < 64; k += factor) out[k] = 1;
}

//@ variant float_sum_by_compare_and_swap
//@ expect out = sum(in)
void add_float(volatile global float *total, float term) {
    union { uint bits; float value; } old, sum;
    do {
        old.value = *total;
        sum.value = old.value + term;
    } while (atomic_cmpxchg((volatile global uint *)total, old.bits, sum.bits) != old.bits);
}

kernel void float_sum_by_compare_and_swap(global const int *in, global float *out) {
    add_float(out, in[get_global_id(0)]);
}

//@ variant last_group_adds_up
//@ arg partial[4]
//@ arg tickets[1] = zeros
//@ expect out = 10
kernel void last_group_adds_up(volatile global int *partial, global int *tickets, global int *out) {
    local int is_last;
    if (get_local_id(0) == 0) {
        partial[get_group_id(0)] = get_group_id(0) + 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        is_last = atomic_inc(tickets) == get_num_groups(0) - 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (is_last && get_local_id(0) < 4) atomic_add(out, partial[get_local_id(0)]); // note: taken on trust
}

//@ variant lanes_of_one_vector
//@ arg out[128] = zeros
//@ expect out = 2 * i + lane
kernel void lanes_of_one_vector(global int2 *out) {
    int i = get_global_id(0);
    if (i % 2)
        out[i / 2].y = i;
    else
        out[i / 2].x = i;
}

//@ variant look_before_a_helper_raises
//@ expect out = 255
void raise_to(volatile global int *best, int value) {
    atomic_max(best, value);
}

kernel void look_before_a_helper_raises(global const int *in, global int *out) {
    int value = in[get_global_id(0)];
    if (value > out[0]) raise_to(out, value);
}
