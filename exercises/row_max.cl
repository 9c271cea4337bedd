// Exercise: find the largest value of each row, with one group per row.
//
// Fill the gap in log2(WG) rounds. When it passes, press c: a race can give
// the right answer by luck. Hint: see the sample reduction.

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

    // Your code: bring the largest value of `best` to best[0].

    if (me == 0) largest[row] = best[0];
}
