// Each dimension has its own guard. A test of the flat index would let
// (w, 0) through, which is the same element as (0, 1): within the buffer,
// but another work-item's.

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
    if (x < w && y < h)
        out[y * w + x] = photo[(top + y) * pitch + left + x];
}
