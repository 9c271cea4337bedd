// Over budget: rows of 34 words put a column into only 16 banks.

kernel void lap_times(global const int *lap, global int *total) {
    local int tile[32][32 + 2];
    int me = get_local_id(0), first = get_group_id(0) * 32;
    for (int r = 0; r < 32; r++)
        tile[r][me] = lap[(first + r) * 32 + me];
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = 0;
    for (int k = 0; k < 32; k++) sum += tile[me][k];
    total[first + me] = sum;
}
