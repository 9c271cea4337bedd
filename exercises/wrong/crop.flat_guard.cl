// Race: spare work-items on the right write to the next row.

kernel void crop(global const int *photo, global int *out,
                 int w, int h, int left, int top, int pitch) {
    int x = get_global_id(0), y = get_global_id(1);
    if (y * w + x < w * h)
        out[y * w + x] = photo[(top + y) * pitch + left + x];
}
