// Reduction: many values in, one sum out.
//
// Every step from the first kernel to the last does more of the adding
// where it is cheap: global memory, then local memory, then registers.

//@ let n = 256K                 // a multiple of 8K
//@ define WG = 256
//@ local WG
//@ arg in[n] = random(0, 16)
//@ arg total[1] = zeros
//@ expect sum(total) = sum(in)
//@ bytes 4 * n

// Right, but every work-item queues at the same address.
//@ kernel atomic
//@ global n
kernel void atomic(global const uint *in, global uint *total) {
    atomic_add(total, in[get_global_id(0)]);
}

// Half of the group adds the other half's values to its own, until one
// value is left. That leaves one atomic for the whole group.
void add_group(uint value, local uint *sums, global uint *total) {
    uint me = get_local_id(0);
    sums[me] = value;
    for (uint active = WG / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < active) sums[me] += sums[me + active];
    }
    if (me == 0) atomic_add(total, sums[0]);
}

//@ kernel tree
//@ global n
kernel void tree(global const uint *in, global uint *total) {
    local uint sums[WG];
    add_group(in[get_global_id(0)], sums, total);
}

// In a tree most work-items mostly wait. So let each add many values
// first, in wide, coalesced loads, and the tree's cost all but vanishes.
//@ kernel batched
//@ define LOADS = 8
//@ global n / 4 / LOADS
kernel void batched(global const uint *in, global uint *total) {
    local uint sums[WG];
    global const uint4 *mine = (global const uint4 *)in
        + get_group_id(0) * WG * LOADS + get_local_id(0);
    uint4 sum = 0;
    for (int k = 0; k < LOADS; k++) sum += mine[k * WG];
    add_group(sum.x + sum.y + sum.z + sum.w, sums, total);
}

// Things to try
// - On a GPU, `let n = 256M`. How near to the peak does `batched` get?
// - `define LOADS in 1, 2, 4, 8` and `define WG in 64, 256`.
// - Move the barrier inside the `if`, save, and press c.
