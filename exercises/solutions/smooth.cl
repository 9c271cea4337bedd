// Clamping the index lets all work-items run the same code. It needs a
// signed i: as a size_t, 0 - 1 is huge, and max would not catch it.

//@ let n = 200
//@ vary n = 257 to 999 by 2
//@ global round_up(n, 64)
//@ local 64
//@ arg in[n] = random(10, 30)
//@ arg out[n]
//@ expect out = (in[max(i - 1, 0)] + 2 * in[i] + in[min(i + 1, n - 1)]) / 4
//@ view out plot

kernel void smooth(global const float *in, global float *out,
                   int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float left = in[max(i - 1, 0)], right = in[min(i + 1, n - 1)];
    out[i] = (left + 2 * in[i] + right) / 4;
}
