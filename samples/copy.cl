// Coalescing: the same copy, with four patterns of access.
//
// Memory moves in lines of 32 to 128 bytes. When neighbouring work-items
// touch neighbouring addresses, a GPU serves them all with one transfer.
// A CPU runs work-items in turn, and only asks that each line be used up
// while it is still in the cache.

//@ let n = 1M                   // a multiple of 1K
//@ local 256
//@ arg in[n] = iota
//@ arg out[n]
//@ expect out = in[i]
//@ bytes 8 * n

// Neighbours are 32 elements apart: each uses 4 bytes of a line.
//@ kernel strided
//@ global n
kernel void strided(global const uint *in, global uint *out, uint n) {
    uint id = get_global_id(0), lines = n / 32;
    uint i = id % lines * 32 + id / lines;
    out[i] = in[i];
}

// A run of elements each, as you would share work among CPU threads.
//@ kernel chunked
//@ global n / 32
//@ local 32
kernel void chunked(global const uint *in, global uint *out) {
    size_t first = get_global_id(0) * 32;
    for (size_t i = first; i < first + 32; i++) out[i] = in[i];
}

//@ kernel coalesced
//@ global n
kernel void coalesced(global const uint *in, global uint *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
}

// 16 bytes at a time keeps enough loads in flight to fill a wide bus. The
// cast promises an alignment that vload4 cannot, and buffers do have it.
//@ kernel wide
//@ global n / 4
kernel void wide(global const uint *in, global uint *out) {
    size_t i = get_global_id(0);
    ((global uint4 *)out)[i] = ((global const uint4 *)in)[i];
}

// Things to try
// - On a GPU, `let n = 256M`. How near to the peak does `wide` get?
// - Compare `chunked` with `coalesced` on a CPU, then on a GPU.
// - `scale n in 16K, 256K, 4M` shows the sizes of the caches.
