// Scan, or prefix sum: each element becomes the sum of those before it.
//
// It tells each work-item where its output goes when all make different
// amounts. Here one work-group does it three ways; a way that the device
// lacks is listed as skipped.

//@ define WG = 8
//@ global WG
//@ local WG
//@ arg in = [3, 1, 7, 0, 4, 1, 6, 3]
//@ arg out[WG]
//@ expect out = [0, 3, 4, 11, 11, 15, 16, 22]
//@ compare by_hand, by_group, by_sub_group

// Each round adds the value from twice as far back: log2(WG) rounds.
kernel void by_hand(global const int *in, global int *out) {
    local int sums[WG];
    int me = get_local_id(0);
    sums[me] = in[me];
    for (int back = 1; back < WG; back *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int earlier = me >= back ? sums[me - back] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);   // all read before any writes
        sums[me] += earlier;
    }
    out[me] = sums[me] - in[me];        // exclusive: without my own
}

#ifdef __opencl_c_work_group_collective_functions
kernel void by_group(global const int *in, global int *out) {
    int me = get_local_id(0);
    out[me] = work_group_scan_exclusive_add(in[me]);
}
#endif

// A sub-group is the part of a group that the hardware runs together, and
// it scans in registers. Only its total goes through local memory.
#ifdef __opencl_c_subgroups
kernel void by_sub_group(global const int *in, global int *out) {
    local int totals[WG];
    int me = get_local_id(0);
    int sum = sub_group_scan_exclusive_add(in[me]);
    if (get_sub_group_local_id() == get_sub_group_size() - 1)
        totals[get_sub_group_id()] = sum + in[me];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint s = 0; s < get_sub_group_id(); s++) sum += totals[s];
    out[me] = sum;
}
#endif

// Things to try
// - A larger one: `define WG = 256`, `arg in[WG] = random(0, 10)` and
//   `expect out = sum(k, i, in[k])`.
// - Remove the second barrier of `by_hand`, save, and press c.
// - Make all three inclusive: 3 4 11 11 15 16 22 25.
