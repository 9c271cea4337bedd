// Exercise: copy the positive values to the front of `out`, in any order,
// and count them.
//
// Each work-item needs a place in `out` that no other gets. Hint: what does
// atomic_inc return? See the sample histogram.

//@ let n = 1K
//@ global n
//@ arg in[n] = random(-100, 100)
//@ arg out[n] = zeros
//@ arg count[1] = zeros
//@ expect count = sum(k, n, in[k] > 0)
//@ unordered out
//@ expect out = max(in[i], 0)
//@ expect sum(k, count[0], out[k]) = sum(k, n, max(in[k], 0))  // in front

kernel void keep_positive(global const int *in, global int *out,
                          global uint *count) {
    int value = in[get_global_id(0)];
    if (value > 0) {
        uint place = 0;     // Your code: claim the next free place.
        out[place] = value;
    }
}
