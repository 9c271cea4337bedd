// Mismatch: the inputs go on for SPAN - 1 elements after the last output.

kernel void moving_sum(global const int *in, global int *out,
                       int n) {
    local int tile[WG + SPAN - 1];
    int i = get_global_id(0), me = get_local_id(0), sum = 0;
    tile[me] = i < n ? in[i] : 0;
    if (me < SPAN - 1) tile[me + WG] = i + WG < n ? in[i + WG] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < SPAN; k++) sum += tile[me + k];
    if (i < n) out[i] = sum;
}
