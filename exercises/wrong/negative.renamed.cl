// Over budget: the names have changed, but neighbours are a row apart.

kernel void negative(global const int *in, global int *out,
                     int w, int h) {
    int y = get_global_id(0), x = get_global_id(1);
    if (x < w && y < h) out[x + y * w] = 255 - in[x + y * w];
}
