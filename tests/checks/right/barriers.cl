// Barriers under conditions on which a whole work-group agrees.

//@ global 64
//@ local 16
//@ arg in[64] = iota
//@ arg out[64] = zeros

//@ variant branch_by_group
//@ expect out = i / 16 % 2 ? in[i ^ 15] : -in[i ^ 1]
kernel void branch_by_group(global const int *in, global int *out) {
    local int tile[16];
    int i = get_global_id(0), l = get_local_id(0);
    if (get_group_id(0) % 2) {
        tile[l] = in[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[15 - l];
    } else {
        tile[l] = -in[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[l ^ 1];
    }
}

// The test looks as if it could split a group.
//@ variant whole_groups_return
//@ arg n = 48
//@ expect out = i < 48 ? in[i ^ 15] : 0
kernel void whole_groups_return(global const int *in, global int *out, int n) {
    local int tile[16];
    int i = get_global_id(0), l = get_local_id(0);
    if (i >= n) return;
    tile[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[15 - l];
}

//@ variant return_after_the_last_barrier
//@ expect out = i % 2 ? 0 : in[i + 1]
kernel void return_after_the_last_barrier(global const int *in, global int *out) {
    local int tile[16];
    int i = get_global_id(0), l = get_local_id(0);
    tile[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l % 2) return;
    out[i] = tile[l + 1];
}

//@ variant until_nothing_changes
//@ expect out = i / 16 * 16
kernel void until_nothing_changes(global const int *in, global int *out) {
    local int labels[16], changes;
    int l = get_local_id(0);
    labels[l] = in[get_global_id(0)];
    for (int round = 0; round < 100; round++) {
        if (l == 0) changes = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = labels[max(l - 1, 0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (left < labels[l]) {
            labels[l] = left;
            atomic_inc(&changes);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (changes == 0) break;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = labels[l];
}

//@ variant rounds_by_group_with_a_continue
//@ expect out = i / 16 + 1
kernel void rounds_by_group_with_a_continue(global int *out) {
    int met = 0;
    for (int round = 0; round <= 2 * get_group_id(0); round++) {
        if (round % 2) continue;
        barrier(CLK_LOCAL_MEM_FENCE);
        met++;
    }
    out[get_global_id(0)] = met;
}

//@ variant uneven_inner_loop
//@ expect out = 3 * (i % 16)
kernel void uneven_inner_loop(global int *out) {
    int steps = 0;
    for (int round = 0; round < 3; round++) {
        for (int k = 0; k < 16; k++) {
            if (k == get_local_id(0)) break;
            steps++;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = steps;
}

//@ variant switch_on_a_loaded_value
//@ expect out = i < 16 ? in[i ^ 1] : i < 48 ? in[i ^ 2] : 7
kernel void switch_on_a_loaded_value(global const int *in, global int *out) {
    local int tile[16];
    int i = get_global_id(0), l = get_local_id(0);
    tile[l] = in[i];
    switch (in[i] / 16) {
    case 0:
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[l ^ 1];
        break;
    case 1:
    case 2:
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[l ^ 2];
        break;
    default:
        out[i] = 7;
    }
}

//@ variant helper_called_twice
//@ expect out = in[i / 16 * 16] + in[i / 16 * 16 + 15]
int value_of(local int *slot, int owner, int value) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == owner) *slot = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return *slot;
}

kernel void helper_called_twice(global const int *in, global int *out) {
    local int slot;
    int i = get_global_id(0);
    int first = value_of(&slot, 0, in[i]);
    out[i] = first + value_of(&slot, 15, in[i]);
}

//@ variant helper_with_an_early_return
//@ expect out = min(in[i ^ 15], 40)
#define SYNC() do { barrier(CLK_LOCAL_MEM_FENCE); } while (0)

int capped(int value) {
    if (value > 40) return 40;
    return value;
}

kernel void helper_with_an_early_return(global const int *in, global int *out) {
    local int tile[16];
    tile[get_local_id(0)] = capped(in[get_global_id(0)]);
    SYNC();
    out[get_global_id(0)] = tile[15 - get_local_id(0)];
}

//@ variant groups_of_one
//@ local 1
//@ expect out = i % 3
kernel void groups_of_one(global const int *in, global int *out) {
    int i = get_global_id(0);
    for (int k = 0; k < in[i] % 3; k++) {
        out[i]++;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// Work-items that only keep others company must not run these calls for a group that is elsewhere.
//@ variant many_calls_of_a_helper_with_barriers
//@ global 64
//@ local 16
//@ arg out[64]
//@ expect out = i < 16 ? 16 * 16 + 2 : 2
int group_sum(local int *terms, int term) {
    terms[get_local_id(0)] = term;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; k < 16; k++) sum += terms[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

int first_group_sum(local int *terms, int term) {
    if (get_group_id(0) > 0) return 0;
    return group_sum(terms, term);
}

kernel void many_calls_of_a_helper_with_barriers(global int *out) {
    local int terms[16];
    int at = get_global_id(0), rounds = 2;
    if (get_group_id(0) > 9) {
        int moved = at += 64, sums[2] = {group_sum(terms, moved), group_sum(terms, 1)};
        at += group_sum(terms, sums[1]);
    }
    int done = 0;
    while (group_sum(terms, done < rounds)) done++;
    at += 64 * (first_group_sum(terms, 1) - (at < 16) * 16);
    out[at] = first_group_sum(terms, first_group_sum(terms, 1)) + done;
}
