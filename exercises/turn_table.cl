// Transposing: make the rows of a table its columns.
//
// The loads here are coalesced, and the stores are a row apart. Swapping
// the ids would only make it the other way round. But local memory has no
// sectors: a group can read a square tile along the rows of `in`, and write
// it along the rows of `out`, if each stores a value that another loaded.

//@ let w = 70
//@ let h = 45
//@ vary w = 17 to 47 by 2
//@ vary h = 49 to 79 by 2
//@ define TILE = 16
//@ global round_up(w, TILE), round_up(h, TILE)
//@ local TILE, TILE
//@ arg in[h, w] = random(0, 1000)
//@ arg out[w, h]
//@ expect out = in[col, row]
//@ require global_load_sectors <= w * h / 4
//@ require global_store_sectors <= w * h / 4 && global_atomics == 0

kernel void turn_table(global const int *in, global int *out,
                       int w, int h) {
    int x = get_local_id(0), left = get_group_id(0) * TILE;
    int y = get_local_id(1), top = get_group_id(1) * TILE;
    int col = left + x, row = top + y;
    if (col < w && row < h) out[col * h + row] = in[row * w + col];
}

//@ hint "Load as now, but into tile[y][x] of a local array. After a barrier, store so that x runs along a row of `out`."
//@ hint "In `out`, the tile's corner is at row `left` and column `top`. So work-item (x, y) stores to row left + y, column top + x."
//@ hint "The value for that place is tile[x][y]. The store needs a guard of its own, as `out` has w rows of h."
