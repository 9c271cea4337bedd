// Solution: in each round the lower half takes in the upper half. The
// barrier stands outside the `if`, because every work-item must reach it.

//@ let rows = 32
//@ define WG = 64
//@ global WG, rows
//@ local WG, 1
//@ arg in[rows, WG] = 1000 + row - (col + 7 * row + 1) % WG * 9
//@ arg largest[rows]
//@ expect largest = 1000 + i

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
