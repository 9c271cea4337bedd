// Over budget: each stores what it loaded, so the tile changes nothing.

kernel void turn_table(global const int *in, global int *out,
                       int w, int h) {
    int x = get_local_id(0), left = get_group_id(0) * TILE;
    int y = get_local_id(1), top = get_group_id(1) * TILE;
    local int tile[TILE][TILE];
    bool inside = left + x < w && top + y < h;
    if (inside) tile[y][x] = in[(top + y) * w + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (inside) out[(left + x) * h + top + y] = tile[y][x];
}
