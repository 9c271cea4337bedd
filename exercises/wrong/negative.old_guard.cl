// Mismatch: the index is turned round, but the guard is not.

kernel void negative(global const int *in, global int *out,
                     int w, int h) {
    int row = get_global_id(0), col = get_global_id(1);
    if (row < h && col < h)
        out[col * w + row] = 255 - in[col * w + row];
}
