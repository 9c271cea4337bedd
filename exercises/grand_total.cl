// Two launches: add up more than one group can hold.
//
// A barrier holds one group. Groups cannot wait for each other, but a
// launch waits for the whole of the launch before it. So `subtotals` runs
// first, and leaves one sum for each group. Write `finish`, in which a
// single group adds those up. There are more of them than it has members,
// and the budget has all members share the work.

//@ let n = 4500
//@ vary n = 8300 to 9000
//@ define WG = 64
//@ let parts = ceil_div(n, WG)
//@ arg in[n] = random(1, 100)
//@ arg partial[parts]
//@ scratch partial
//@ arg total[1]
//@ expect total = sum(in)
//@ require global_load_requests <= 2.5 * parts
//@ local WG
//@ variant grand_total
//@ global parts * WG
//@ run subtotals
//@ global WG
//@ run finish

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
    // Your code: put the sum of all of `partial` into total[0].
}

//@ hint "`finish` is much like `subtotals`, but each work-item must first boil several values down to one."
//@ hint "Add up partial[me], partial[me + WG] and so on in a register, as in restock. Then pass that to group_sum, and let one work-item store the result."
