// Dimension 0 now runs along a row, so a warp takes 32 pixels that lie side
// by side. That is 4 or 5 sectors in place of 32, for the same arithmetic.
// As a rule, get_global_id(0) belongs in the last index of an array.

//@ let w = 90
//@ let h = 70
//@ vary w = 33 to 49 by 2
//@ vary h = 51 to 63 by 2
//@ let side = round_up(max(w, h), 32)
//@ global side, side
//@ local 32, 4
//@ arg in[h, w] = random(0, 256)
//@ arg out[h, w]
//@ expect out = 255 - in[i]
//@ require global_load_sectors <= w * h / 5
//@ require global_store_sectors <= w * h / 5

kernel void negative(global const int *in, global int *out,
                     int w, int h) {
    int col = get_global_id(0), row = get_global_id(1);
    if (row < h && col < w)
        out[row * w + col] = 255 - in[row * w + col];
}
