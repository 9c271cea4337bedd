// A row has w elements, so row y starts at y * w. A test on a square
// cannot tell w from h, so test with sizes that differ.

//@ let w = 48
//@ let h = 32
//@ vary w = 56 to 96 by 8
//@ vary h = 8 to 48 by 8
//@ global w, h
//@ local 8, 8
//@ arg grain[h, w] = random(0, 16)
//@ arg in[h, w] = row + 2 * col + grain[i]
//@ arg out[h, w]
//@ expect out = in[row, w - 1 - col]
//@ view in heatmap
//@ view out heatmap

kernel void mirror(global const int *in, global int *out) {
    int x = get_global_id(0), w = get_global_size(0);
    int y = get_global_id(1);
    out[y * w + x] = in[y * w + (w - 1 - x)];
}
