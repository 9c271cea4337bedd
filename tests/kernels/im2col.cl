kernel void unfold(int n, global float *im, int height, int width, int ksize, int pad, int stride, int height_col, int width_col, global float *col) {
    for (int index = get_global_id(0); index < n; index += get_global_size(0)) {
        int x = index % width_col, y = index / width_col % height_col, c = index / width_col / height_col;
        global float *to = col + (c * ksize * ksize * height_col + y) * width_col + x;
        for (int i = 0; i < ksize * ksize; i++, to += height_col * width_col) {
            int h = y * stride - pad + i / ksize, w = x * stride - pad + i % ksize;
            *to = h >= 0 && w >= 0 && h < height && w < width ? im[(c * height + h) * width + w] : 0;
        }
    }
}
