// Ids: play a recording backwards.
//
// A work-item may read any element, not only the one with its own number.
// get_global_size(0) tells it how many work-items there are: here, one for
// each sample. Put the samples into `out` from the last to the first.
// Your kernel is also tried at other sizes, so do not write 256 into it.

//@ let n = 256
//@ vary n = 320 to 1024 by 64
//@ global n
//@ local 64
//@ arg in[n] = sorted(random(-1000, 1000))
//@ arg out[n]
//@ expect out = in[n - 1 - i]
//@ view out plot

kernel void backwards(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = in[i];     // Your code: read from the other end.
}

//@ hint "Which sample belongs in out[0]? And in out[1]? Look for the rule."
//@ hint "With n = get_global_size(0), the last sample is in[n - 1]. Step back from there by i."
