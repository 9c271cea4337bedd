// Your first kernel: c = a + b.
//
// There is no loop. OpenCL starts one work-item per element, and each runs
// the kernel once, with its own id. The //@ lines stand in for the host
// program: how many work-items, what is in the buffers, what is right.

//@ let n = 1000
//@ global round_up(n, 64)
//@ local 64
//@ arg a[n] = iota              // 0, 1, 2, ...
//@ arg b[n] = 1000
//@ arg c[n]                     // no value, so it is an output
//@ expect c = a[i] + b[i]

kernel void add(global const float *a, global const float *b,
                global float *c, uint n) {
    size_t i = get_global_id(0);
    // Work-items come in whole groups of 64, so 24 have nothing to do.
    if (i < n) c[i] = a[i] + b[i];
}

// Things to try
// - Change + to - in the kernel and save. Then make `expect` agree.
// - Remove the `if`. Where do the last 24 work-items write?
// - Press : and type `arg b[n] = random(-1, 1)`.
// - `let n = 4M`, then `bytes 12 * n` to see the speed in GB/s.
