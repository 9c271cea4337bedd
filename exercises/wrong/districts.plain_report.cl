// Race: all groups add to the same counters, so that takes an atomic too.

kernel void districts(global const int *vote, global int *count,
                      int n) {
    local int tally[PARTIES];
    int i = get_global_id(0), me = get_local_id(0);
    if (me < PARTIES) tally[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) atomic_inc(&tally[vote[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < PARTIES) count[me] += tally[me];
}
