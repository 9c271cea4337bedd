// Over budget: the sum grows in global memory.

kernel void product(global const int *a, global const int *b,
                    global int *c, int w, int h, int inner) {
    int col = get_global_id(0), row = get_global_id(1);
    if (col >= w || row >= h) return;
    c[row * w + col] = 0;
    for (int k = 0; k < inner; k++)
        c[row * w + col] += a[row * inner + k] * b[k * w + col];
}
