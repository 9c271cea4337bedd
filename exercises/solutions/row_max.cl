// In each round the lower half takes in the upper half. The barrier stands
// outside the `if`, because every work-item must reach it. Those at work
// are neighbours, so whole warps fall idle, and no two share a bank.

//@ let rows = 64
//@ vary rows = 65 to 90
//@ define WG = 64
//@ global WG, rows
//@ local WG, 1
//@ arg peak[rows] = random(-1000, 1000)
//@ arg place[rows] = permutation
//@ arg gap[rows, WG] = random(1, 500)
//@ arg in[rows, WG] = peak[row] - (col == place[row] % WG ? 0 : gap[i])
//@ arg largest[rows]
//@ expect largest = peak[i]
//@ require local_load_requests + global_load_requests <= 48 * rows

kernel void row_max(global const int *in, global int *largest) {
    local int best[WG];
    size_t me = get_local_id(0), row = get_global_id(1);
    best[me] = in[row * WG + me];

    for (size_t active = WG / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < active) best[me] = max(best[me], best[me + active]);
    }

    if (me == 0) largest[row] = best[0];
}
