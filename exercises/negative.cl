// Coalescing: invert a photo along the grain of memory.
//
// A GPU runs 32 work-items in step, as the lanes of a warp. Their ids in
// dimension 0 are consecutive. Memory comes in sectors of 32 bytes, and a
// warp pays for each that it touches: 32 if its ints lie apart, but only 4
// if they lie side by side, which is called coalesced. Press 0 and enter to
// see what a warp touches, and make that less.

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
    int row = get_global_id(0), col = get_global_id(1);
    if (row < h && col < w)
        out[row * w + col] = 255 - in[row * w + col];
}

//@ hint "Work-items (0, 0) and (1, 0) are neighbours in a warp. How far apart are their pixels?"
//@ hint "Any work-item may take any pixel, as long as each is taken. Let dimension 0 run along a row."
