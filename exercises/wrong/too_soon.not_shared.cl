// Over budget: it reads global memory, and so needs no barrier.

kernel void swap_halves(global const int *in, global int *out) {
    size_t i = get_global_id(0);
    out[i] = in[i ^ WG / 2];
}
