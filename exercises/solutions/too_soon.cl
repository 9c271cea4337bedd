// Solution: work-items run in any order, so one may read a slot before its
// owner has written it. The barrier holds all until all have written.

//@ let n = 2K
//@ define WG = 256
//@ global n
//@ local WG
//@ arg in[n] = iota
//@ arg out[n]
//@ expect out = in[i ^ WG / 2]
//@ view out plot

kernel void swap_halves(global const int *in, global int *out) {
    local int shared[WG];
    size_t i = get_global_id(0), me = get_local_id(0);
    shared[me] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[(me + WG / 2) % WG];
}
