// Over budget: one work-item goes through the row, while 63 wait.

kernel void row_max(global const int *in, global int *largest) {
    local int best[WG];
    size_t me = get_local_id(0), row = get_global_id(1);
    best[me] = in[row * WG + me];

    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0)
        for (int k = 1; k < WG; k++) best[0] = max(best[0], best[k]);

    if (me == 0) largest[row] = best[0];
}
