// Stencils: smooth a noisy signal.
//
// A stencil makes each output from an input and its neighbours. Here it is
// a quarter of the left one, half of the sample, and a quarter of the right
// one. The hard part of any stencil is its edge: at the two ends, let the
// sample itself stand in for the neighbour that is missing.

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
    out[i] = in[i];     // Your code: mix in the neighbours.
}

//@ hint "Write it for the middle first. Which two work-items then read outside `in`?"
//@ hint "Keep the index in range, rather than treating the ends apart. min and max work on ints."
//@ hint "The left neighbour is in[max(i - 1, 0)]. The right one must stop at n - 1."
