// Occupancy: how many warps does a compute unit have to choose from?
//
// A load takes hundreds of cycles, and a GPU fills the wait by running
// other warps. So it needs many at hand. But a unit holds only so many
// groups, and they divide its local memory and registers among them.
// Press 0: the row `all` gives each variant's share, and what limits it.

//@ let n = 64K                  // a multiple of 256
//@ arg next[n] = permutation
//@ arg out[n]
//@ expect out = next[next[next[next[i]]]]
//@ global n

// Each load needs the one before, so a work-item can only wait. The kernel
// uses one word of `room` for each work-item; the rest merely takes space.
kernel void chase(global const uint *next, global uint *out,
                  local uint *room) {
    size_t me = get_local_id(0);
    room[me] = get_global_id(0);
    for (int hop = 0; hop < 4; hop++) room[me] = next[room[me]];
    out[get_global_id(0)] = room[me];
}

//@ variant full
//@ local 256
//@ arg room[256]

// The model's unit holds 64 warps, but no more than 32 groups.
//@ variant small_groups
//@ local 32
//@ arg room[32]

// A group of 8 still takes a whole warp, and leaves 24 lanes empty.
//@ variant tiny_groups
//@ local 8
//@ arg room[8]

// With 32 KiB each, only six groups fit.
//@ variant greedy
//@ local 64
//@ arg room[8K]

// Things to try
// - Give `greedy` groups of 256. Why does its occupancy rise?
// - `clplay profile occupancy.cl --model amd`: which limits change?
// - On a GPU, `let n = 16M`. Does half the occupancy cost half the speed?
//   A CPU has no warps, so its times tell nothing of this.
