// Scan: find an account's balance after every day.
//
// One group takes each account, and day d needs the sum of days 0 to d.
// That looks serial, but takes only 7 rounds for 128 days. First each slot
// adds the one that is 1 to its left, then the one 2 to its left, then 4,
// and so on. Take care: a slot that you read is also being written.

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

    // Your code: make sums[me] the sum of slots 0 to me.

    balance[i] = sums[me];
}

//@ hint "Loop with `reach` = 1, 2, 4 and so on, below DAYS. A work-item with me < reach has nothing to add in that round."
//@ hint "`sums[me] += sums[me - reach]` is a race: the neighbour may or may not have changed its slot yet. Everyone must read before anyone writes."
//@ hint "A round has four steps: a barrier, a read of sums[me - reach] into a variable, another barrier, and the addition."
