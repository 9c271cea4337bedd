// Other size: not every picture is 48 wide.

kernel void mirror(global const int *in, global int *out) {
    int x = get_global_id(0), w = get_global_size(0);
    int y = get_global_id(1);
    out[y * w + x] = in[y * 48 + (w - 1 - x)];
}
