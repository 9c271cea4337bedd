// A scan of ones and zeros numbers the values that stay, in their order and
// alike on every run. Flag, scan, scatter is also the heart of a radix
// sort, and of much else whose output has no fixed place.

//@ let rows = 3
//@ vary rows = 4 to 8
//@ define WG = 64
//@ global WG, rows
//@ local WG, 1
//@ arg in[rows, WG] = random(-40, 60)
//@ arg out[rows, WG] = zeros
//@ arg kept[rows]
//@ arg rank[rows, WG] = in[i] > 0 ? sum(k, col, in[row, k] > 0) : -1
//@ expect out = sum(k, WG, rank[row, k] == col ? in[row, k] : 0)
//@ expect kept = sum(k, WG, in[i, k] > 0)
//@ require local_atomics + global_atomics <= 0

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
    if (value > 0) out[row * WG + count - 1] = value;
    if (me == WG - 1) kept[row] = count;
}
