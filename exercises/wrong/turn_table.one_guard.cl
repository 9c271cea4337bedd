// Mismatch: at the edges, those who load are not those who should store.

kernel void turn_table(global const int *in, global int *out,
                       int w, int h) {
    int x = get_local_id(0), left = get_group_id(0) * TILE;
    int y = get_local_id(1), top = get_group_id(1) * TILE;
    local int tile[TILE][TILE];
    bool inside = left + x < w && top + y < h;
    tile[y][x] = inside ? in[(top + y) * w + left + x] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (inside && top + x < h && left + y < w)
        out[(left + y) * h + top + x] = tile[x][y];
}
