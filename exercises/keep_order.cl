// Compaction by scan: close the gaps, and keep the order.
//
// One group takes each row. Move its positive values to the front of that
// row of `out`, in the order in which they stand, and put their number in
// `kept`. Atomics would hand out places in any order, so the budget allows
// none. `sum_so_far` is your scan from balances. What should it add up?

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
    // Your code: find this value's place, and the row's count.
}

//@ hint "A value's place is the number of values that are kept to its left."
//@ hint "Scan a 1 for each value that stays, and a 0 for each that goes. Call sum_so_far outside any `if`, since it has barriers."
//@ hint "The sum includes your own 1, so your place is one less. The last work-item's sum is the count of the whole row."
