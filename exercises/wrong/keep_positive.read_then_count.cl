// Race: two work-items may read the same count before either moves it on.

kernel void keep_positive(global const int *in, global int *out,
                          global uint *count) {
    int value = in[get_global_id(0)];
    if (value > 0) {
        uint place = count[0];
        atomic_inc(count);
        out[place] = value;
    }
}
