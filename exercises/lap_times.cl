// Bank conflicts: add up each runner's 32 laps.
//
// Local memory has 32 banks, and int k of an array lies in bank k % 32. A
// bank serves one int at a time, so a warp that wants 32 ints of one bank
// takes 32 passes. Here a group loads a tile row by row, which is
// coalesced, and then each work-item adds up one row. Make each read take
// one pass. Press 0 to see the banks.

//@ let runners = 96
//@ vary runners = 128 to 256 by 32
//@ global runners
//@ local 32
//@ arg lap[runners, 32] = random(55, 95)
//@ arg total[runners]
//@ expect total = sum(k, 32, lap[i, k])
//@ require local_load_passes + local_store_passes <= 2.5 * runners
//@ require global_load_sectors <= 5 * runners

kernel void lap_times(global const int *lap, global int *total) {
    local int tile[32][32];
    int me = get_local_id(0), first = get_group_id(0) * 32;
    for (int r = 0; r < 32; r++)
        tile[r][me] = lap[(first + r) * 32 + me];
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = 0;
    for (int k = 0; k < 32; k++) sum += tile[me][k];
    total[first + me] = sum;
}

//@ hint "tile[me][k] is word 32 * me + k. In one round of the loop, which bank is that for each work-item?"
//@ hint "If each row began one bank further on than the row before, a column would be spread over all the banks."
//@ hint "Only the tile's declaration has to change. Its rows may be longer than the part that you use."
