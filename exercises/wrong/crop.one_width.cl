// Mismatch: the photo's rows are longer than those of the piece.

kernel void crop(global const int *photo, global int *out,
                 int w, int h, int left, int top, int pitch) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h) out[y * w + x] = photo[(top + y) * w + left + x];
}
