kernel void scan(global float *output, global float *input, local float *block, uint length) {
    int t = get_local_id(0), gap = 1;
    block[2 * t] = input[2 * t];
    block[2 * t + 1] = input[2 * t + 1];
    for (int d = length >> 1; d > 0; d >>= 1, gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < d) block[gap * (2 * t + 2) - 1] += block[gap * (2 * t + 1) - 1];
    }
    if (t == 0) block[length - 1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    output[2 * t] = block[2 * t];
    output[2 * t + 1] = block[2 * t + 1];
}
