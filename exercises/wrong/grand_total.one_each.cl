// Mismatch: only the first WG subtotals are counted.

// The sum of everyone's `mine`. The whole group must call it.
int group_sum(int mine, local int *shared) {
    int me = get_local_id(0);
    shared[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int active = WG / 2; active > 0; active /= 2) {
        if (me < active) shared[me] += shared[me + active];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return shared[0];
}

kernel void subtotals(global const int *in, global int *partial,
                      int n) {
    local int shared[WG];
    int i = get_global_id(0);
    int sum = group_sum(i < n ? in[i] : 0, shared);
    if (get_local_id(0) == 0) partial[get_group_id(0)] = sum;
}

kernel void finish(global const int *partial, global int *total,
                   int parts) {
    local int shared[WG];
    int me = get_local_id(0);
    int sum = group_sum(me < parts ? partial[me] : 0, shared);
    if (me == 0) total[0] = sum;
}
