// Mismatch: the ends have one neighbour, which still counts.

kernel void smooth(global const float *in, global float *out,
                   int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    if (i == 0 || i == n - 1) out[i] = in[i];
    else out[i] = (in[i - 1] + 2 * in[i] + in[i + 1]) / 4;
}
