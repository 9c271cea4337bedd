// Mismatch: the count is right, but the values stay where they were.

kernel void keep_positive(global const int *in, global int *out,
                          global uint *count) {
    int value = in[get_global_id(0)];
    if (value > 0) {
        uint place = get_global_id(0);
        atomic_inc(count);
        out[place] = value;
    }
}
