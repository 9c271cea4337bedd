// Barriers: swap the two halves of each group.
//
// A `local` array is fast memory that one group shares. But its warps do
// not run in step: one work-item may read a slot before another has written
// it, which is a race. At barrier(CLK_LOCAL_MEM_FENCE), each waits until
// the whole group is there. One line is missing below, and the values must
// still pass through `shared`. Press D to step through the kernel.

//@ let n = 1K
//@ vary n = 1280 to 2560 by 256
//@ define WG = 256
//@ global n
//@ local WG
//@ arg in[n] = sorted(random(0, 100000))
//@ arg out[n]
//@ expect out = in[i ^ WG / 2]
//@ require local_load_requests >= n / 32
//@ view out plot

kernel void swap_halves(global const int *in, global int *out) {
    local int shared[WG];
    size_t i = get_global_id(0), me = get_local_id(0);
    shared[me] = in[i];
    out[i] = shared[(me + WG / 2) % WG];
}

//@ hint "Work-item 128 reads shared[0]. Who writes that slot, and has it done so yet?"
//@ hint "Every write to `shared` must be over before any read begins. The barrier goes between the two."
