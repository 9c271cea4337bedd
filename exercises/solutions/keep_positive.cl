// atomic_inc returns the count from before its own step, which is a
// different number for every work-item that calls it. The order of `out`
// may change from run to run, which `unordered` allows.

//@ let n = 512
//@ vary n = 576 to 1280 by 64
//@ global n
//@ local 64
//@ arg in[n] = random(-10, 20)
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
        uint place = atomic_inc(count);
        out[place] = value;
    }
}
