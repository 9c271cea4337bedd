kernel void conv(global const float *in, global const float *w, global float *out, int in_size, int out_size, int num_in, int num_out, int k_size) {
    int o = get_global_id(0);
    if (o >= num_out) return;
    for (int y = 0; y < out_size; y++)
        for (int x = 0; x < out_size; x++) {
            float sum = 0;
            for (int c = 0; c < num_in; c++)
                for (int k = 0; k < k_size * k_size; k++)
                    sum += in[(c * in_size + y + k / k_size) * in_size + x + k % k_size] * w[(o * num_in + c) * k_size * k_size + k];
            out[(o * out_size + y) * out_size + x] = sum;
        }
}
