// Exercise: mirror a picture from left to right.
//
// The kernel was only ever tried on squares: with `let w = 32` it passes.
// Make it right for any shape. Hint: look at `out`, and see the sample ids.

//@ let w = 48
//@ let h = 32
//@ global w, h
//@ arg in[h, w] = row + 2 * col
//@ arg out[h, w]
//@ expect out = in[row, w - 1 - col]
//@ view in heatmap
//@ view out heatmap

kernel void mirror(global const int *in, global int *out) {
    int x = get_global_id(0), w = get_global_size(0);
    int y = get_global_id(1), h = get_global_size(1);
    out[y * w + x] = in[y * h + (w - 1 - x)];
}
