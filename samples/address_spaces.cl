// The four address spaces, in a kernel that reverses each group's data.
//
//   global    large and slow; every work-item and the host share it
//   constant  small and read-only; fast when all read the same address
//   local     small and fast; shared within one work-group
//   private   one work-item's variables, mostly in registers

//@ let n = 256
//@ let wg = 64
//@ global n
//@ local wg
//@ arg in[n] = iota
//@ arg line = [2, 1]
//@ arg shared[wg]               // local memory has a size but no value
//@ arg out[n]
//@ expect out = 2 * in[i / wg * wg + wg - 1 - i % wg] + 1
//@ view out plot

kernel void reverse(global const int *in, constant int *line,
                    local int *shared, global int *out) {
    size_t i = get_global_id(0), me = get_local_id(0);
    private int value = line[0] * in[i] + line[1];
    shared[me] = value;

    // Wait until the whole group has written. Every work-item of the
    // group must get here. There is no such barrier between groups.
    barrier(CLK_LOCAL_MEM_FENCE);

    out[i] = shared[get_local_size(0) - 1 - me];
}

// Things to try
// - `let wg = 16`, and watch the teeth of the plot.
// - Remove the barrier, save, then press c to have the race explained.
// - Assign to line[0]. What does the compiler say?
