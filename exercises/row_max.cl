// Reduction: find the largest value of each row.
//
// One group takes each row. Work as in a knock-out tournament: in a round,
// half of the values still in play each meet one of the other half, and the
// larger stays. So 64 values take 6 rounds, each with the results of the
// one before. The budget counts requests, which are loads by a warp, and so
// rules out one work-item doing it all.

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

    // Your code: bring the largest value of `best` to best[0].

    if (me == 0) largest[row] = best[0];
}

//@ hint "In the first round, work-items 0 to 31 each keep the larger of best[me] and best[me + 32]. In the second, 0 to 15 look 16 ahead."
//@ hint "Loop with `active` = WG / 2, WG / 4, and so on down to 1. Only those with me < active work."
//@ hint "Each round reads what others wrote in the one before, so it starts with a barrier. That stands inside the loop, but outside the `if`."
