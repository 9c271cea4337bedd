// With one unused word in each row, tile[me][k] is in bank (me + k) % 32.
// A row and a column then both lie in 32 different banks. Any odd length of
// row would do, since it has no factor in common with 32.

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
    local int tile[32][32 + 1];
    int me = get_local_id(0), first = get_group_id(0) * 32;
    for (int r = 0; r < 32; r++)
        tile[r][me] = lap[(first + r) * 32 + me];
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = 0;
    for (int k = 0; k < 32; k++) sum += tile[me][k];
    total[first + me] = sum;
}
