// Two dimensions: mirror a picture from left to right.
//
// The work-items of a launch are its range. With two dimensions, each has
// an x and a y. Memory has only one: a picture lies in it row after row.
// This kernel was only ever tried on squares. Make it right for any shape.
// To see what it does now, look at `out` in the Buffers pane (press 3).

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
    int y = get_global_id(1), h = get_global_size(1);
    out[y * w + x] = in[y * h + (w - 1 - x)];
}

//@ hint "The top row of `out` is right, and each row below is further off. What does the kernel do with y?"
//@ hint "How many elements come before row y? Compare the index of `out` with that of `in`."
