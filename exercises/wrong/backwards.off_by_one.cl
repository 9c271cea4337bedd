// Out of bounds: the last sample is in[n - 1], not in[n].

kernel void backwards(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = in[get_global_size(0) - i];
}
