// Over budget: every work-item adds up all the earlier days by itself.

kernel void balances(global const int *change,
                     global int *balance) {
    local int sums[DAYS];
    int me = get_local_id(0), i = get_global_id(1) * DAYS + me;
    sums[me] = change[i];

    for (int day = 0; day < me; day++) sums[me] += change[i - me + day];

    balance[i] = sums[me];
}
