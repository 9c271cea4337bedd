// Over budget: `a` is shared, but each still fetches its own column of `b`.

kernel void tiled_product(global const int *a, global const int *b,
                          global int *c, int w, int h, int inner) {
    int col = get_global_id(0), row = get_global_id(1), sum = 0;
    int x = get_local_id(0), y = get_local_id(1);
    local int tile_a[TILE][TILE];
    for (int first = 0; first < inner; first += TILE) {
        bool in_a = row < h && first + x < inner;
        tile_a[y][x] = in_a ? a[row * inner + first + x] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; col < w && k < min(TILE, inner - first); k++)
            sum += tile_a[y][k] * b[(first + k) * w + col];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (col < w && row < h) c[row * w + col] = sum;
}
