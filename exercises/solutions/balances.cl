// After each round a slot holds the sum of twice as many days, ending with
// its own. One barrier lets the last round's writes finish before anyone
// reads. The other lets the reads finish before anyone writes again.

//@ let accounts = 3
//@ vary accounts = 4 to 8
//@ define DAYS = 128
//@ global DAYS, accounts
//@ local DAYS, 1
//@ arg change[accounts, DAYS] = random(-90, 100)
//@ arg balance[accounts, DAYS]
//@ expect balance = sum(day, col + 1, change[row, day])
//@ require local_load_requests + global_load_requests <= 112 * accounts

kernel void balances(global const int *change,
                     global int *balance) {
    local int sums[DAYS];
    int me = get_local_id(0), i = get_global_id(1) * DAYS + me;
    sums[me] = change[i];

    for (int reach = 1; reach < DAYS; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int earlier = me >= reach ? sums[me - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[me] += earlier;
    }

    balance[i] = sums[me];
}
