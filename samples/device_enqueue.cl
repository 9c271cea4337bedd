// A kernel that launches more work, with no trip back to the host.
//
// The child is a block, ^(...) { ... }, which captures variables by value.
// Its parameters can only be `local void *`, and their sizes in bytes
// follow it in the call: here, three buffers of 10, 20 and 30 bytes.
//
// Few devices can do this. Intel's CPU runtime is one.

//@ options -cl-std=CL2.0
//@ let n = 40                   // a multiple of 10
//@ global 1
//@ local 1
//@ arg out[n]
//@ arg status[1]
//@ expect out = 6 * (9 - i % 10)
//@ expect status = 0            // CLK_SUCCESS

// Each of a group's 10 work-items fills 1, 2 and 3 bytes, and then adds up
// the six bytes of the work-item opposite.
void child(global int *out, local uchar *a, local uchar *b, local uchar *c) {
    uchar me = get_local_id(0), other = 9 - me;
    a[me] = me;
    vstore2((uchar2)(me), me, b);
    vstore3((uchar3)(me), me, c);
    barrier(CLK_LOCAL_MEM_FENCE);

    uchar2 two = vload2(other, b);
    uchar3 three = vload3(other, c);
    out[get_global_id(0)] =
        a[other] + two.x + two.y + three.x + three.y + three.z;
}

kernel void parent(global int *out, global int *status, uint n) {
    *status = enqueue_kernel(
        get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL,
        ndrange_1D(n, 10),
        ^(local void *a, local void *b, local void *c) {
            child(out, (local uchar *)a, (local uchar *)b,
                  (local uchar *)c);
        },
        10u, 20u, 30u);
}

// Things to try
// - `let n = 400`. The host still launches a single work-item.
// - Leave out one of the three sizes. What does the compiler say?
// - Print out[0] at the end of the parent. Has the child run yet?
