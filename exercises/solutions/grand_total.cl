// The end of a launch is the one point at which all groups are known to be
// done. In the second, a strided loop brings any number of subtotals down
// to one for each work-item, and the tree does the rest.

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
    local int shared[WG];
    int me = get_local_id(0), mine = 0;
    for (int k = me; k < parts; k += WG) mine += partial[k];
    int sum = group_sum(mine, shared);
    if (me == 0) total[0] = sum;
}
