// Transposing a matrix: rows in, columns out.
//
// Done directly, either the reads or the writes are a whole row apart. The
// cure is to turn a tile around in local memory, so that both run along
// rows. Read copy.cl first: a copy is the speed to aim for.

//@ let n = 512                  // a multiple of TILE
//@ arg in[n, n] = iota
//@ arg out[n, n]
//@ expect out = in[col, row]
//@ bytes 8 * n * n
//@ view out heatmap

//@ kernel naive
//@ global n, n
//@ local 32, 8
kernel void naive(global const uint *in, global uint *out, uint n) {
    uint x = get_global_id(0), y = get_global_id(1);
    out[x * n + y] = in[y * n + x];
}

// A group moves one tile, ROWS rows at a time, so that each work-item has
// many loads in flight.
//
// A GPU's local memory has 32 banks, each serving one word at a time. With
// PAD = 0 a whole column lies in one bank; PAD = 1 spreads it over all.
//@ kernel tiled
//@ define TILE = 64
//@ define ROWS = 4
//@ define PAD in 0, 1
//@ global n, n / TILE * ROWS
//@ local TILE, ROWS
kernel void tiled(global const uint *in, global uint *out, uint n) {
    local uint tile[TILE][TILE + PAD];
    uint x = get_local_id(0), y = get_local_id(1);
    uint top = get_group_id(0) * TILE, left = get_group_id(1) * TILE;

    #pragma unroll
    for (uint r = 0; r < TILE; r += ROWS)
        tile[y + r][x] = in[(top + y + r) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll
    for (uint r = 0; r < TILE; r += ROWS)
        out[(left + y + r) * n + top + x] = tile[x][y + r];
}

// Things to try
// - On a GPU, `let n = 8K`. What does the padding buy? And on a CPU?
// - `define TILE in 16, 32, 64` and `define ROWS in 2, 4`.
// - `let n = 576`. Caches dislike rows whose length is a power of two.
