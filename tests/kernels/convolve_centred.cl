kernel void convolve(global const float *in, constant float *taps, global float *out, int width, int radius) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++) sum += in[(y + j) * width + x + i] * taps[(j + radius) * (2 * radius + 1) + i + radius];
    out[y * width + x] = sum;
}
