// Mismatch: this goes along a row of `b`, and not down a column.

kernel void product(global const int *a, global const int *b,
                    global int *c, int w, int h, int inner) {
    int col = get_global_id(0), row = get_global_id(1), sum = 0;
    if (col >= w || row >= h) return;
    for (int k = 0; k < inner; k++)
        sum += a[row * inner + k] * b[col * inner + k];
    c[row * w + col] = sum;
}
