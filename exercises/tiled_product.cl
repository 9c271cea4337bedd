// Reuse: multiply matrices a tile at a time.
//
// The 256 work-items of a group need only 16 rows of `a` and 16 columns of
// `b`, yet each fetches its own copy. Go along `inner` in steps of TILE. In
// each step, the group loads one square tile of `a` and one of `b` into
// local memory, a value each, and everyone takes TILE products from them.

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
    if (col >= w || row >= h) return;
    for (int k = 0; k < inner; k++)
        sum += a[row * inner + k] * b[k * w + col];
    c[row * w + col] = sum;
}

//@ hint "With local ids x and y, in the step that begins at `first`: load a's (row, first + x) into tile_a[y][x], and b's (first + y, col) into tile_b[y][x]."
//@ hint "Where a tile hangs over the edge of its matrix, fill it with 0, which adds nothing. Nobody may return early: guard only the loads and the last store."
//@ hint "A step is: load, barrier, add tile_a[y][k] * tile_b[k][x] for each k, barrier. Without the second, the next load could overwrite a tile in use."
