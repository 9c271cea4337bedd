// A group loads 79 values in place of 1024. Loading and computing are
// shared out differently: a work-item with no output may still have to
// fetch a value for the others, so the two have different guards.

//@ let n = 500
//@ vary n = 513 to 999 by 2
//@ define WG = 64
//@ define SPAN = 16
//@ global round_up(n, WG)
//@ local WG
//@ arg in[n + SPAN - 1] = random(0, 100)
//@ arg out[n]
//@ expect out = sum(k, SPAN, in[i + k])
//@ require global_load_sectors <= n / 3

kernel void moving_sum(global const int *in, global int *out,
                       int n) {
    local int tile[WG + SPAN - 1];
    int i = get_global_id(0), me = get_local_id(0), first = i - me;
    for (int k = me; k < WG + SPAN - 1; k += WG)
        if (first + k < n + SPAN - 1) tile[k] = in[first + k];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (i >= n) return;
    int sum = 0;
    for (int k = 0; k < SPAN; k++) sum += tile[me + k];
    out[i] = sum;
}
