// Of the three loops that a CPU would run, two have become the range. With
// the column in dimension 0, neighbours read `b` side by side and share
// their value of `a`, so both loads are cheap in sectors.

//@ let w = 27
//@ let h = 19
//@ let inner = 10
//@ vary w = 17 to 23 by 2
//@ vary h = 33 to 39 by 2
//@ vary inner = 11 to 15
//@ global round_up(w, 16), round_up(h, 16)
//@ local 16, 16
//@ arg a[h, inner] = random(-9, 10)
//@ arg b[inner, w] = random(-9, 10)
//@ arg c[h, w]
//@ expect c = sum(k, inner, a[row, k] * b[k, col])
//@ require global_store_bytes <= 8 * w * h

kernel void product(global const int *a, global const int *b,
                    global int *c, int w, int h, int inner) {
    int col = get_global_id(0), row = get_global_id(1);
    if (col >= w || row >= h) return;
    int sum = 0;
    for (int k = 0; k < inner; k++)
        sum += a[row * inner + k] * b[k * w + col];
    c[row * w + col] = sum;
}
