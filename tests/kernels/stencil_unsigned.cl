kernel void smooth(global const float *in, global float *out, uint w) {
    uint x = get_global_id(0), y = get_global_id(1);
    out[y * w + x] = in[(y - 1) * w + x] + in[y * w + x - 1] + in[(y + 1) * w + x];
}
