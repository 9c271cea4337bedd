// Faults with the functions of OpenCL 2 and 3. A group has more than one sub-group.

//@ options -cl-std=CL3.0
//@ global 256
//@ local 128
//@ arg in[256] = iota
//@ arg out[256] = zeros

//@ variant sub_group_barrier_for_the_group
kernel void sub_group_barrier_for_the_group(global const int *in, global int *out) {
    local int tile[128];
    int l = get_local_id(0);
    tile[l] = in[get_global_id(0)]; // fault: race
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[127 - l]; // fault: race
}

//@ variant sub_group_totals_without_barrier
kernel void sub_group_totals_without_barrier(global const int *in, global int *out) {
    local int totals[128];
    int total = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0) totals[get_sub_group_id()] = total; // fault: race
    out[get_global_id(0)] = totals[0]; // fault: race
}

//@ variant lanes_without_a_sub_group_barrier
kernel void lanes_without_a_sub_group_barrier(global const int *in, global int *out) {
    local int tile[128];
    int l = get_local_id(0);
    tile[l] = in[get_global_id(0)]; // fault: race
    out[get_global_id(0)] = tile[l - get_sub_group_local_id()]; // fault: race
}

//@ variant group_totals_added_plainly
kernel void group_totals_added_plainly(global const int *in, global int *out) {
    int total = work_group_reduce_add(in[get_global_id(0)]);
    if (get_local_id(0) == 0) out[0] += total; // fault: race
}

// Relaxed atomics order nothing but themselves.
//@ variant relaxed_hand_off
//@ arg tickets[1] = zeros
//@ arg partial[2] = zeros
kernel void relaxed_hand_off(global int *partial, global atomic_int *tickets, global int *out) {
    if (get_local_id(0) != 0) return;
    partial[get_group_id(0)] = get_group_id(0) + 1; // fault: race
    if (atomic_fetch_add_explicit(tickets, 1, memory_order_relaxed, memory_scope_device) == 1)
        out[0] = partial[0] + partial[1]; // fault: race
}

//@ variant reduction_after_a_return
kernel void reduction_after_a_return(global const int *in, global int *out) {
    int i = get_global_id(0);
    if (i >= 200) return;
    out[i] = work_group_reduce_max(in[i]); // fault: barrier
}

//@ variant work_group_barrier_for_one_sub_group
kernel void work_group_barrier_for_one_sub_group(global int *out) {
    if (get_sub_group_id() == 0)
        work_group_barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    out[get_global_id(0)] = 1;
}

//@ variant generic_pointer_past_a_tile
void clear(int *values, int at) {
    values[at] = 0; // fault: bounds
}

kernel void generic_pointer_past_a_tile(global int *out) {
    local int tile[128];
    clear(out, get_global_id(0));
    clear(tile, get_local_id(0) + 1);
}

//@ variant new_atomic_never_initialized
kernel void new_atomic_never_initialized(global int *out) {
    local atomic_int next;
    out[get_global_id(0)] = atomic_fetch_add(&next, 1); // fault: unwritten
}
