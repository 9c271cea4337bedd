// Barriers that only part of a work-group reaches, or reaches as often as the rest.

//@ global 64
//@ local 16
//@ arg in[64] = iota
//@ arg out[64]
//@ arg n = 58

//@ variant inside_the_bounds_test
kernel void inside_the_bounds_test(global const int *in, global int *out, int n) {
    local int tile[16];
    int i = get_global_id(0), l = get_local_id(0);
    if (i < n) {
        tile[l] = in[i];
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
        out[i] = tile[l] + tile[0];
    }
}

//@ variant after_an_early_return
kernel void after_an_early_return(global const int *in, global int *out, int n) {
    local int tile[16];
    int i = get_global_id(0), l = get_local_id(0);
    if (i >= n) return;
    tile[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    out[i] = tile[0];
}

//@ variant one_in_each_branch
kernel void one_in_each_branch(global const int *in, global int *out) {
    local int tile[16];
    int i = get_global_id(0), l = get_local_id(0);
    if (l % 2) {
        tile[l] = in[i];
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    } else {
        tile[l] = -in[i];
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    }
    out[i] = tile[15 - l];
}

//@ variant inside_the_tree_test
kernel void inside_the_tree_test(global const int *in, global int *out) {
    local int sums[16];
    int l = get_local_id(0);
    sums[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 8; s > 0; s /= 2) {
        if (l < s) {
            sums[l] += sums[l + s];
            barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
        }
    }
    if (l == 0) out[get_group_id(0)] = sums[0];
}

//@ variant in_a_strided_loop
kernel void in_a_strided_loop(global const int *in, global int *out, int n) {
    int sum = 0;
    for (int k = get_local_id(0); k < n; k += 16) {
        sum += in[k];
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    }
    out[get_global_id(0)] = sum;
}

//@ variant after_a_break
kernel void after_a_break(global const int *in, global int *out) {
    int value = in[get_global_id(0)];
    for (int round = 0; round < 8; round++) {
        if (value == 0) break;
        value /= 2;
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    }
    out[get_global_id(0)] = value;
}

// Each work-item meets the barrier three times, but not in the same rounds.
//@ variant after_a_continue
kernel void after_a_continue(global int *out) {
    int sum = 0;
    for (int round = 0; round < 4; round++) {
        if (round == get_local_id(0) % 4) continue;
        sum += round;
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    }
    out[get_global_id(0)] = sum;
}

//@ variant in_one_case
kernel void in_one_case(global const int *in, global int *out) {
    int i = get_global_id(0);
    switch (in[i] % 3) {
    case 0:
        out[i] = 1;
        break;
    case 1:
        barrier(CLK_GLOBAL_MEM_FENCE); // fault: barrier
    default:
        out[i] = 2;
    }
}

//@ variant in_a_helper
int first_of_group(local int *slot, int value) {
    if (get_local_id(0) == 0) *slot = value;
    barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    return *slot;
}

kernel void in_a_helper(global const int *in, global int *out) {
    local int slot;
    int i = get_global_id(0);
    out[i] = in[i] % 4 == 0 ? first_of_group(&slot, in[i]) : 0; // fault: barrier
}

// All reach the same line, but through different calls.
//@ variant helper_called_from_both_branches
void wait_for_all(void) {
    barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
}

kernel void helper_called_from_both_branches(global int *out) {
    if (get_local_id(0) < 8) {
        out[get_global_id(0)] = 1;
        wait_for_all(); // fault: barrier
    } else {
        wait_for_all(); // fault: barrier
        out[get_global_id(0)] = 2;
    }
}

//@ variant in_one_group_of_many
//@ global 64K
//@ arg in[64K] = iota
//@ arg out[64K]
kernel void in_one_group_of_many(global const int *in, global int *out) {
    int i = get_global_id(0), value = in[i];
    do {
        value -= 40000;
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    } while (value == 7);
    out[i] = value;
}
