// Over budget: one work-item adds up all the subtotals.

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
    if (get_local_id(0) > 0) return;
    int sum = 0;
    for (int k = 0; k < parts; k++) sum += partial[k];
    total[0] = sum;
}
