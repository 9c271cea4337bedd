// Conjugate gradients: solves A x = b, with nothing but products and sums.
//
// A is never stored. It takes 2.5 times each value, less its two neighbours.
// Each round moves x along a direction p, until the residual r = b - A x is
// small. How far to move follows from two inner products.

//@ let n = 1024
//@ arg answer[n] as float = random(-1, 1)
//@ let known(k) = k < 0 || k >= n ? 0 : answer[k]
//@ arg b[n] = 2.5 * known(i) - known(i - 1) - known(i + 1)
//@ arg x[n] = zeros
//@ arg r[n]
//@ arg p[n]
//@ arg q[n]
//@ arg rr[1]
//@ arg pq[1]
//@ arg rr_before[1]
//@ scratch r, p, q, rr, pq, rr_before
//@ global n
//@ local 64
//@ tolerance 1e-4 abs
//@ expect x = answer[i]

// One work-group does a whole sum.
//@ kernel inner
//@ global 64
kernel void inner(global const float *u, global const float *v,
                  global float *sum, int n) {
    local float sums[64];
    int own = get_local_id(0);
    sums[own] = 0;
    for (int i = own; i < n; i += 64) sums[own] += u[i] * v[i];
    for (int half_way = 32; half_way > 0; half_way /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < half_way) sums[own] += sums[own + half_way];
    }
    if (own == 0) *sum = sums[0];
}

kernel void multiply(global const float *p, global float *q, int n) {
    int i = get_global_id(0);
    q[i] = 2.5f * p[i] - (i > 0 ? p[i - 1] : 0) - (i < n - 1 ? p[i + 1] : 0);
}

// As in a textbook: the host reads each sum, and passes a number on.
//@ variant host_scalars
//@ let alpha = rr_before[0] / pq[0]
//@ let beta = rr[0] / rr_before[0]
//@ copy b to r
//@ copy b to p
//@ run inner(r, r, sum = rr)
//@ repeat 100
//@   swap rr, rr_before
//@   run multiply
//@   run inner(p, q, sum = pq)
//@   run combine(x, 1, p, alpha)
//@   run combine(r, 1, q, -alpha)
//@   run inner(r, r, sum = rr)
//@   run combine(p, beta, r, 1)
//@ until rr[0] < 1e-9

kernel void combine(global float *u, float of_u, global const float *v, float of_v) {
    int i = get_global_id(0);
    u[i] = of_u * u[i] + of_v * v[i];
}

// The kernels read the sums themselves, and the host looks only at every
// fourth round.
//@ variant device_scalars
//@ copy b to r
//@ copy b to p
//@ run inner(r, r, sum = rr)
//@ repeat 25
//@   repeat 4
//@     swap rr, rr_before
//@     run multiply
//@     run inner(p, q, sum = pq)
//@     run advance
//@     run inner(r, r, sum = rr)
//@     run turn
//@   end
//@ until rr[0] < 1e-9

kernel void advance(global float *x, global float *r, global const float *p,
                    global const float *q, global const float *rr_before,
                    global const float *pq) {
    int i = get_global_id(0);
    x[i] += *rr_before / *pq * p[i];
    r[i] -= *rr_before / *pq * q[i];
}

kernel void turn(global float *p, global const float *r,
                 global const float *rr, global const float *rr_before) {
    int i = get_global_id(0);
    p[i] = r[i] + *rr / *rr_before * p[i];
}

// Things to try
// - Compare the two rows of gaps. Waits for the host decide this race.
// - Make beta 0, which is steepest descent. How many more rounds does it take?
// - Put 2.01 for both 2.5s: the problem gets harder, and the count runs out.
