// Race: a slot is read and written in the same round.

kernel void balances(global const int *change,
                     global int *balance) {
    local int sums[DAYS];
    int me = get_local_id(0), i = get_global_id(1) * DAYS + me;
    sums[me] = change[i];

    for (int reach = 1; reach < DAYS; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= reach) sums[me] += sums[me - reach];
    }

    balance[i] = sums[me];
}
