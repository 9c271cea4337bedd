// Mismatch: the sum counts the value itself, so each lands one too far.

// The sum of `mine` over work-items 0 to me. All must call it.
int sum_so_far(int mine, local int *sums) {
    int me = get_local_id(0);
    sums[me] = mine;
    for (int reach = 1; reach < WG; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int earlier = me >= reach ? sums[me - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[me] += earlier;
    }
    return sums[me];
}

kernel void keep_order(global const int *in, global int *out,
                       global int *kept) {
    local int sums[WG];
    int me = get_local_id(0), row = get_global_id(1);
    int value = in[row * WG + me];
    int count = sum_so_far(value > 0, sums);
    if (value > 0 && count < WG) out[row * WG + count] = value;
    if (me == WG - 1) kept[row] = count;
}
