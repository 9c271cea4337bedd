// Work-items run in any order, so one may read a slot before its owner has
// written it. The barrier holds all until all have written. Write, barrier,
// read is the pattern of nearly every use of local memory.

//@ let n = 1K
//@ vary n = 1280 to 2560 by 256
//@ define WG = 256
//@ global n
//@ local WG
//@ arg in[n] = sorted(random(0, 100000))
//@ arg out[n]
//@ expect out = in[i ^ WG / 2]
//@ require local_load_requests >= n / 32
//@ view out plot

kernel void swap_halves(global const int *in, global int *out) {
    local int shared[WG];
    size_t i = get_global_id(0), me = get_local_id(0);
    shared[me] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[(me + WG / 2) % WG];
}
