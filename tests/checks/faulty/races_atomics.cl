// Atomic functions that leave a race. Nothing here strays or diverges.

//@ global 256
//@ local 64
//@ arg in[256] = iota
//@ arg out[256] = zeros
//@ arg count[1] = zeros

//@ variant counter_reset_in_the_kernel
kernel void counter_reset_in_the_kernel(global int *count) {
    if (get_global_id(0) == 0) count[0] = 0; // fault: race
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(count); // fault: race
}

//@ variant slot_read_apart_from_the_increment
kernel void slot_read_apart_from_the_increment(global const int *in, global int *out, global int *count) {
    if (in[get_global_id(0)] % 3) return;
    out[get_global_id(0)] = count[0]; // fault: race
    atomic_inc(count); // fault: race
}

//@ variant bins_cleared_without_barrier
kernel void bins_cleared_without_barrier(global const int *in, global int *out) {
    local int bins[64];
    int l = get_local_id(0);
    bins[l] = 0; // fault: race
    atomic_inc(&bins[in[get_global_id(0)] % 7]); // fault: race
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[l], bins[l]);
}

//@ variant bins_merged_without_barrier
kernel void bins_merged_without_barrier(global const int *in, global int *out) {
    local int bins[64];
    int l = get_local_id(0);
    bins[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[in[get_global_id(0)] % 7]); // fault: race
    int mine = bins[l]; // fault: race
    atomic_add(&out[l], mine);
}

//@ variant bins_merged_plainly
kernel void bins_merged_plainly(global const int *in, global int *out) {
    local int bins[64];
    int l = get_local_id(0);
    bins[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[in[get_global_id(0)] % 7]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] += bins[l]; // fault: race
}

// The maximum is atomic, and its index is not.
//@ variant index_beside_the_maximum
//@ arg count[1] = -1
kernel void index_beside_the_maximum(global const int *in, global int *out, global int *count) {
    int i = get_global_id(0), score = in[i] % 100;
    if (atomic_max(count, score) <= score || score == 99)
        out[0] = i; // fault: race
}

// Drawing the last ticket says nothing about writes that come after the others' tickets.
//@ variant ticket_before_the_data
//@ arg partial[4] = zeros
kernel void ticket_before_the_data(global int *partial, global int *out, global int *count) {
    if (get_local_id(0) != 0) return;
    int ticket = atomic_inc(count);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    partial[get_group_id(0)] = get_group_id(0) + 1; // fault: race
    if (ticket == 3)
        out[0] = partial[0] + partial[1] + partial[2] + partial[3]; // fault: race
}

// Pairs of work-items get one slot.
//@ variant slots_too_close
kernel void slots_too_close(global int *out, global int *count) {
    int slot = atomic_inc(count);
    out[slot / 2] = get_global_id(0); // fault: race
}

//@ variant flags_of_two_values
kernel void flags_of_two_values(global const int *in, global int *out) {
    out[0] = in[get_global_id(0)] == 130; // fault: race
}

// The read prepares no atomic, although one that compares follows it.
//@ variant stale_slot_beside_a_maximum
//@ arg count[2] = zeros
kernel void stale_slot_beside_a_maximum(global int *out, global int *count) {
    out[get_global_id(0)] = count[0]; // fault: race
    atomic_inc(&count[0]); // fault: race
    atomic_max(&count[1], get_global_id(0));
}

//@ variant local_ticket_for_another_group
kernel void local_ticket_for_another_group(global int *in, global int *out) {
    local int tickets;
    int i = get_global_id(0);
    tickets = 0;
    in[i] = i; // fault: race
    barrier(CLK_LOCAL_MEM_FENCE);
    int ticket = atomic_inc(&tickets);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = ticket + in[i ^ 64]; // fault: race
}

// Which slot is raced for depends on the order of the groups. The spin lets them overtake each other.
//@ variant peek_at_the_next_slot
//@ local 1
//@ arg slots[256] = zeros
kernel void peek_at_the_next_slot(global int *slots, global int *out, global int *count) {
    for (int spin = 0; spin < 200; spin++) atomic_or(&out[1], 1);
    int slot = atomic_inc(count);
    slots[slot] = 1; // fault: race
    if (get_global_id(0) == 200) out[0] = slots[(slot + 1) % 256]; // fault: race
}
