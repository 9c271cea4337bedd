// Over budget: the halo still comes from global memory, many times over.

kernel void moving_sum(global const int *in, global int *out,
                       int n) {
    local int tile[WG];
    int i = get_global_id(0), me = get_local_id(0), sum = 0;
    if (i < n + SPAN - 1) tile[me] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i >= n) return;
    for (int k = 0; k < SPAN; k++)
        sum += me + k < WG ? tile[me + k] : in[i + k];
    out[i] = sum;
}
