// Race: a vote may be counted before its tally has been cleared.

kernel void districts(global const int *vote, global int *count,
                      int n) {
    local int tally[PARTIES];
    int i = get_global_id(0), me = get_local_id(0);
    if (me < PARTIES) tally[me] = 0;
    if (i < n) atomic_inc(&tally[vote[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < PARTIES) atomic_add(&count[me], tally[me]);
}
