// Over budget: the conflict has moved from the loads to the stores.

kernel void lap_times(global const int *lap, global int *total) {
    local int tile[32][32];
    int me = get_local_id(0), first = get_group_id(0) * 32, sum = 0;
    for (int r = 0; r < 32; r++) tile[me][r] = lap[(first + r) * 32 + me];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; k++) sum += tile[k][me];
    total[first + me] = sum;
}
