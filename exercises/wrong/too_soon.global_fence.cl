// Race: the barrier orders global memory, but the array is local.

kernel void swap_halves(global const int *in, global int *out) {
    local int shared[WG];
    size_t i = get_global_id(0), me = get_local_id(0);
    shared[me] = in[i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = shared[(me + WG / 2) % WG];
}
