// Other size: dimension 0 reaches every row only while the range is square.

kernel void product(global const int *a, global const int *b,
                    global int *c, int w, int h, int inner) {
    int row = get_global_id(0), col = get_global_id(1), sum = 0;
    if (col >= w || row >= h) return;
    for (int k = 0; k < inner; k++)
        sum += a[row * inner + k] * b[k * w + col];
    c[row * w + col] = sum;
}
