// Out of bounds: the last sample is in[n - 1].

kernel void smooth(global const float *in, global float *out,
                   int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    out[i] = (in[clamp(i - 1, 0, n)] + 2 * in[i]
              + in[clamp(i + 1, 0, n)]) / 4;
}
