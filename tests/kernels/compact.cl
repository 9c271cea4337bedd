kernel void keep(global const int *in, global const int *flags, global const int *positions, global int *out) {
    int i = get_global_id(0);
    if (flags[i]) out[positions[i] - 1] = in[i];
}
