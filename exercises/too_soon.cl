// Exercise: each work-item takes the value from the other half of its
// group, but many get something else.
//
// One line is missing. Hint: press c, and see the sample address_spaces.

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
    out[i] = shared[(me + WG / 2) % WG];
}
