// A group makes 12 global atomics in place of 128, and no two of them are
// for the same counter. One barrier keeps votes from being cleared away,
// and the other keeps a tally from being reported before it is complete.

//@ let n = 1500
//@ vary n = 1537 to 2499 by 2
//@ define PARTIES = 12
//@ define WG = 128
//@ global round_up(n, WG)
//@ local WG
//@ arg vote[n] = random(0, PARTIES)
//@ arg count[PARTIES] = zeros
//@ expect count = sum(k, n, vote[k] == i)
//@ require global_atomics <= 2 * PARTIES * ceil_div(n, WG)
//@ require global_load_bytes <= 8 * n

kernel void districts(global const int *vote, global int *count,
                      int n) {
    local int tally[PARTIES];
    int i = get_global_id(0), me = get_local_id(0);
    if (me < PARTIES) tally[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) atomic_inc(&tally[vote[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < PARTIES) atomic_add(&count[me], tally[me]);
}
