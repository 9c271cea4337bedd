// printf in a kernel: the quickest way to see what a work-item sees.
//
// Every work-item that reaches the call prints, in no promised order. So
// keep the NDRange small, or pick one work-item with an `if`.

//@ let n = 8
//@ global n
//@ local 4
//@ arg in[n] = range(0, 0.5)
//@ arg out[n]
//@ expect out = in[i] * in[i]

kernel void hello(global const float *in, global float *out) {
    // The id functions return size_t, which printf has no format for.
    int i = get_global_id(0), group = get_group_id(0);
    float x = in[i];
    out[i] = x * x;
    printf("item %d of group %d squares %.1f\n", i, group, x);

    // v4 takes four lanes, and hl says that each has 32 bits.
    if (i == 3) printf("powers: %.2v4hlf\n", pown((float4)(x),
                                                  (int4)(0, 1, 2, 3)));
}

// Things to try
// - Find the lines in the output pane. Is their order the same after each
//   save? With `local 1`? On another device?
// - Print the bits of x: the format %08x with as_uint(x).
