// The functions of OpenCL 2 and 3, for any size of sub-group.

//@ options -cl-std=CL3.0
//@ global 256
//@ local 128
//@ arg in[256] = iota
//@ arg out[256]

//@ variant exchange_within_a_sub_group
//@ expect out = 0
kernel void exchange_within_a_sub_group(global const int *in, global int *out) {
    local int tile[256];
    int first = get_sub_group_id() * get_max_sub_group_size(), value = in[get_global_id(0)];
    tile[first + get_sub_group_local_id()] = value;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[first] - sub_group_broadcast(value, 0);
}

//@ variant reduction_in_two_levels
//@ arg out[2]
//@ expect out = sum(k, 128, in[128 * i + k])
kernel void reduction_in_two_levels(global const int *in, global int *out) {
    local int totals[128];
    int total = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0) totals[get_sub_group_id()] = total;
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() != 0) return;
    total = 0;
    for (uint k = get_sub_group_local_id(); k < get_num_sub_groups(); k += get_sub_group_size())
        total += totals[k];
    total = sub_group_reduce_add(total);
    if (get_sub_group_local_id() == 0) out[get_group_id(0)] = total;
}

//@ variant sub_group_barrier_in_one_sub_group
//@ expect out = 1
kernel void sub_group_barrier_in_one_sub_group(global int *out) {
    local int shared;
    int value = 1;
    if (get_sub_group_id() == 1) {
        if (get_sub_group_local_id() == 0) shared = 1;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        value = shared;
    }
    out[get_global_id(0)] = value;
}

//@ variant slots_from_a_scan
//@ arg out[128]
//@ expect out = 2 * i
kernel void slots_from_a_scan(global const int *in, global int *out) {
    int value = in[get_global_id(0)], is_kept = value % 2 == 0;
    int slot = work_group_scan_exclusive_add(is_kept);
    if (is_kept) out[get_group_id(0) * 64 + slot] = value;
}

//@ variant loop_while_any_has_work
//@ expect out = i < 128 ? 7 : 8
kernel void loop_while_any_has_work(global const int *in, global int *out) {
    int value = in[get_global_id(0)], rounds = 0;
    while (work_group_any(value > 0)) {
        value /= 2;
        rounds++;
    }
    out[get_global_id(0)] = rounds;
}

//@ variant release_and_acquire
//@ arg partial[2]
//@ arg tickets[1] = zeros
//@ arg out[1]
//@ expect out = 3
kernel void release_and_acquire(global int *partial, global atomic_int *tickets, global int *out) {
    if (get_local_id(0) != 0) return;
    partial[get_group_id(0)] = get_group_id(0) + 1;
    if (atomic_fetch_add_explicit(tickets, 1, memory_order_acq_rel, memory_scope_device) == 1)
        out[0] = partial[0] + partial[1]; // note: taken on trust
}

//@ variant relaxed_between_fences
//@ arg partial[2]
//@ arg tickets[1] = zeros
//@ arg out[1]
//@ expect out = 3
kernel void relaxed_between_fences(global int *partial, global atomic_int *tickets, global int *out) {
    if (get_local_id(0) != 0) return;
    partial[get_group_id(0)] = get_group_id(0) + 1;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    if (atomic_fetch_add_explicit(tickets, 1, memory_order_relaxed, memory_scope_device) != 1) return;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    out[0] = partial[0] + partial[1]; // note: taken on trust
}

//@ variant load_and_compare_exchange
//@ arg best[1] = zeros
//@ expect best = 255
kernel void load_and_compare_exchange(global const int *in, global atomic_int *best) {
    int value = in[get_global_id(0)], seen = atomic_load(best);
    while (seen < value && !atomic_compare_exchange_weak(best, &seen, value)) {}
}

//@ variant initialized_then_counted
//@ expect out = 128
kernel void initialized_then_counted(global int *out) {
    local atomic_int count;
    if (get_local_id(0) == 0) atomic_init(&count, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    out[get_global_id(0)] = atomic_load(&count);
}

//@ variant generic_pointer_to_three_spaces
//@ expect out = 5
void put(int *to, int value) {
    *to = value;
}

kernel void generic_pointer_to_three_spaces(global int *out) {
    local int tile[128];
    int mine;
    put(&mine, 2);
    put(tile + get_local_id(0), 3);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    put(out + get_global_id(0), mine + tile[127 - get_local_id(0)]);
}
