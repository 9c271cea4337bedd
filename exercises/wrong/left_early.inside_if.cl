// Divergent barrier: an `if` around it is no better than a return.

kernel void gaps(global int *time, int n) {
    local int shared[WG];
    int i = get_global_id(0), me = get_local_id(0);
    if (i < n) {
        shared[me] = time[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me > 0) time[i] = shared[me] - shared[me - 1];
    }
}
