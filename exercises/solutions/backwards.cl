// Ids run from 0 to n - 1, so i and n - 1 - i are equally far from the two
// ends. The result goes to a second buffer: in place, one work-item could
// overwrite a sample before another had read it.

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
    int n = get_global_size(0);
    out[i] = in[n - 1 - i];
}
