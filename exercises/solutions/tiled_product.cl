// Each value is fetched once for a group and used TILE times, so global
// loads fall by about that factor. Zeros beyond the edges spare the inner
// loop any guard. One barrier waits until the tiles are full, and the other
// until everyone is done with them. The sample matmul goes on from here.

//@ let w = 45
//@ let h = 29
//@ let inner = 40
//@ vary w = 17 to 23 by 2
//@ vary h = 33 to 39 by 2
//@ vary inner = 49 to 55
//@ define TILE = 16
//@ global round_up(w, TILE), round_up(h, TILE)
//@ local TILE, TILE
//@ arg a[h, inner] = random(-9, 10)
//@ arg b[inner, w] = random(-9, 10)
//@ arg c[h, w]
//@ expect c = sum(k, inner, a[row, k] * b[k, col])
//@ require global_load_bytes <= w * h * inner

kernel void tiled_product(global const int *a, global const int *b,
                          global int *c, int w, int h, int inner) {
    int col = get_global_id(0), row = get_global_id(1), sum = 0;
    int x = get_local_id(0), y = get_local_id(1);
    local int tile_a[TILE][TILE], tile_b[TILE][TILE];

    for (int first = 0; first < inner; first += TILE) {
        bool in_a = row < h && first + x < inner;
        bool in_b = first + y < inner && col < w;
        tile_a[y][x] = in_a ? a[row * inner + first + x] : 0;
        tile_b[y][x] = in_b ? b[(first + y) * w + col] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += tile_a[y][k] * tile_b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (col < w && row < h) c[row * w + col] = sum;
}
