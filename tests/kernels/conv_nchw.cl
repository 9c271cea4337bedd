kernel void conv(global const float *in, global const float *weights, global float *out, int N, int C, int H, int W, int K, int R, int S, int P, int Q, int stride_h, int stride_w) {
    int q = get_global_id(0), p = get_global_id(1), k = get_global_id(2);
    if (q >= Q || p >= P || k >= K) return;
    for (int n = 0; n < N; n++) {
        float sum = 0;
        for (int c = 0; c < C; c++)
            for (int r = 0; r < R; r++)
                for (int s = 0; s < S; s++)
                    sum += in[((n * C + c) * H + p * stride_h + r) * W + q * stride_w + s] * weights[((k * C + c) * R + r) * S + s];
        out[((n * K + k) * P + p) * Q + q] = sum;
    }
}
