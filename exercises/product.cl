// Matrices: multiply two of them.
//
// `a` has h rows of `inner` values, and `b` has `inner` rows of w values.
// Element (row, col) of `c` is the sum of a's row times b's column, value
// by value. Give each element of `c` one work-item: the range is w wide and
// h high, rounded up. Use what you know of guards, registers and
// coalescing. The next exercise makes it fast.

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
    // Your code: all of it.
}

//@ hint "Dimension 0 gives the column and dimension 1 the row. Guard both, and loop over k from 0 to inner - 1."
//@ hint "Each matrix has its own length of row: `inner` for `a`, and w for `b` and `c`."
//@ hint "Add a[row * inner + k] * b[k * w + col] to a variable, and store that in c[row * w + col]."
