kernel void pool(int n, int in_h, int in_w, int in_c, int stride, int size, int pad, global float *input, global float *output) {
    int h = (in_h + pad - size) / stride + 1, w = (in_w + pad - size) / stride + 1, id = get_global_id(0);
    if (id >= n) return;
    int x = id % w, y = id / w % h, plane = id / w / h;
    float most = -INFINITY;
    for (int l = 0; l < size; l++)
        for (int m = 0; m < size; m++)
            if (y * stride + l < in_h && x * stride + m < in_w) most = fmax(most, input[(plane * in_h + y * stride + l) * in_w + x * stride + m]);
    output[id] = most;
}
