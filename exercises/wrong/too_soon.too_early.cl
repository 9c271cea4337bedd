// Race: the barrier stands before the write, where it orders nothing.

kernel void swap_halves(global const int *in, global int *out) {
    local int shared[WG];
    size_t i = get_global_id(0), me = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[me] = in[i];
    out[i] = shared[(me + WG / 2) % WG];
}
