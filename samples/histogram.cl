// A histogram: many work-items count into a few bins.
//
// bins[v]++ is a read and then a write, and two work-items that overlap
// lose a count. atomic_inc makes it one step, but those that want the
// same bin then take turns.

//@ let n = 256K
//@ local 256
//@ arg in[n] = normal(128, 20)
//@ arg bins[256] = zeros
//@ compare
//@ bytes n
//@ view bins plot

//@ kernel in_global
//@ global n
kernel void in_global(global const uchar *in, global uint *bins) {
    atomic_inc(&bins[in[get_global_id(0)]]);
}

// Each group counts in local memory, where there are fewer rivals and an
// atomic is cheap, and adds its result once. Work-item k looks after bin k.
//@ kernel in_local
//@ global n / 64
kernel void in_local(global const uchar *in, global uint *bins, uint n) {
    local uint counts[256];
    size_t me = get_local_id(0);
    counts[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&counts[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);

    atomic_add(&bins[me], counts[me]);
}

// Things to try
// - `arg in[n] = 7`, the worst case, and `= random(0, 256)`, the best.
// - Replace an atomic_inc with ++. How many counts are lost? Press c.
// - On a GPU, `let n = 64M`.
