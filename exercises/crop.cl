// Guards in two dimensions: cut a piece out of a photo.
//
// Copy the piece of w by h pixels whose corner is at (left, top) in the
// photo. The photo's rows are `pitch` long, and those of `out` are w long.
// The range is rounded up to groups of 8 by 8, so there are spare
// work-items to the right of the piece as well as below it.

//@ let w = 21
//@ let h = 13
//@ let left = 9
//@ let top = 4
//@ vary w = 25 to 57 by 2
//@ vary h = 15 to 23 by 2
//@ vary left = 0 to 8
//@ vary top = 5 to 12
//@ let pitch = left + w + 10
//@ global round_up(w, 8), round_up(h, 8)
//@ local 8, 8
//@ arg photo[top + h + 5, pitch] = random(0, 256)
//@ arg out[h, w]
//@ expect out = photo[top + row, left + col]

kernel void crop(global const int *photo, global int *out,
                 int w, int h, int left, int top, int pitch) {
    int x = get_global_id(0), y = get_global_id(1);
    // Your code: copy pixel (x, y) of the piece, if there is one.
}

//@ hint "Pixel (x, y) of the piece is pixel (left + x, top + y) of the photo. Each buffer has its own length of row."
//@ hint "Test x and y each by itself. A work-item with x = w would land on the first pixel of the next row."
//@ hint "If x < w and y < h, then out[y * w + x] comes from row top + y of the photo, which starts at (top + y) * pitch."
