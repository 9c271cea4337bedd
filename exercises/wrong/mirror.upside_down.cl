// Mismatch: reversing the whole buffer also turns it upside down.

kernel void mirror(global const int *in, global int *out) {
    int x = get_global_id(0), w = get_global_size(0);
    int y = get_global_id(1), h = get_global_size(1);
    out[y * w + x] = in[w * h - 1 - (y * w + x)];
}
