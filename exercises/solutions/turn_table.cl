// x runs along a row in both the load and the store. The turn happens in
// the tile, which is written as [y][x] and read as [x][y]. That reads down
// its columns, so it is padded against bank conflicts, as in lap_times.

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
    local int tile[TILE][TILE + 1];

    if (left + x < w && top + y < h)
        tile[y][x] = in[(top + y) * w + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (top + x < h && left + y < w)
        out[(left + y) * h + top + x] = tile[x][y];
}
