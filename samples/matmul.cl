// Matrix multiplication, from naive to register-blocked and tuned.
//
// All four kernels do the same 2n^3 operations. They differ in how often
// a value is used once it has been fetched. That pays on a GPU; on a CPU
// runtime, barriers may cost all that it gains.

//@ let n = 256                  // a multiple of 128
//@ local 16, 16
//@ arg a[n, n] = random(0, 1)
//@ arg b[n, n] = random(0, 1)
//@ arg c[n, n]
//@ compare
//@ flops 2 * n * n * n

// Two loads from global memory for each multiply-add.
//@ kernel naive
//@ global n, n
kernel void naive(global const float *a, global const float *b,
                  global float *c, int n) {
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

// The group shares 16 x 16 tiles, which cuts global loads to a sixteenth.
// Each multiply-add still takes two loads, now from local memory.
//@ kernel tiled
//@ global n, n
kernel void tiled(global const float *a, global const float *b,
                  global float *c, int n) {
    local float as[16][16], bs[16][16];
    int col = get_global_id(0), row = get_global_id(1);
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int k0 = 0; k0 < n; k0 += 16) {
        as[y][x] = a[row * n + k0 + x];
        bs[y][x] = b[(k0 + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) sum += as[y][k] * bs[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}

// A group computes 128 x 128 results, and each work-item keeps 8 x 8 of
// them in registers: 16 values from local memory feed 64 multiply-adds.
// The loops are unrolled because registers cannot be indexed.
#define FOUR(pointer) (*(global float4 *)(pointer))

//@ kernel blocked
//@ global n / 8, n / 8
kernel void blocked(global const float *a, global const float *b,
                    global float *c, int n) {
    // Eight steps of k. `as` is transposed, so that a work-item's 8 rows
    // lie side by side, and padded against bank conflicts.
    local float as[8][128 + 4] __attribute__((aligned(16)));
    local float4 bs[8][32];
    uint x = get_local_id(0), y = get_local_id(1), me = y * 16 + x;
    uint top = get_group_id(1) * 128, left = get_group_id(0) * 128;

    // Each work-item brings four values of each tile.
    uint a_row = me / 2, a_k = me % 2 * 4, b_k = me / 32, b_col = me % 32;
    a += (top + a_row) * n + a_k;
    b += b_k * n + left + b_col * 4;
    float4 next_a = FOUR(a), next_b = FOUR(b), sum[8][2] = {{0}};

    for (int done = 8; done <= n; done += 8) {
        as[a_k + 0][a_row] = next_a.x;
        as[a_k + 1][a_row] = next_a.y;
        as[a_k + 2][a_row] = next_a.z;
        as[a_k + 3][a_row] = next_a.w;
        bs[b_k][b_col] = next_b;
        barrier(CLK_LOCAL_MEM_FENCE);

        // Ask for the next tiles now; they arrive during the arithmetic.
        if (done < n) {
            next_a = FOUR(a + done);
            next_b = FOUR(b + done * n);
        }
        #pragma unroll
        for (int k = 0; k < 8; k++) {
            #pragma unroll
            for (int r = 0; r < 8; r++) {
                sum[r][0] += as[k][y * 8 + r] * bs[k][x];
                sum[r][1] += as[k][y * 8 + r] * bs[k][x + 16];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c += (top + y * 8) * n + left + x * 4;
    #pragma unroll
    for (int r = 0; r < 8; r++) {
        FOUR(c + r * n) = sum[r][0];
        FOUR(c + r * n + 64) = sum[r][1];
    }
}

// Everything is asked for one step before it is needed: the next tiles go
// to a second pair in local memory, and the next operands to a second set
// of registers. Each work-item keeps 128 results. Which setting is fastest
// hangs on how the compiler deals out registers, so it takes a search.
// That is only worth its time for a large product.
//@ kernel pipelined
//@ define ROWS in 16, 8         // of a work-item's results
//@ define DEPTH in 8, 16        // steps of k in a tile
//@ define LEAD in 1, 2, 3       // steps from storing a tile to its use
//@ define ZIGZAG in 1, 0
//@ where n >= 1K || (ROWS == 16 && DEPTH == 8 && LEAD == 1 && ZIGZAG)
//@ let alpha = 1
//@ global n, n / 128
//@ local 128, 1
#define COLS (128 / ROWS)
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

void fetch(float4 next[2][DEPTH / 4], global const float *a,
           global const float *b, int n) {
    EACH(i, DEPTH / 4) {
        next[0][i] = FOUR(a + i * (512 / DEPTH) * n);
        next[1][i] = FOUR(b + i * 4 * n);
    }
}

void store(float4 next[2][DEPTH / 4], local float as[DEPTH][128 + 4],
           local float bs[DEPTH][128], uint me) {
    EACH(i, DEPTH / 4) {
        uint k = me % (DEPTH / 4) * 4;
        uint row = me / (DEPTH / 4) + i * (512 / DEPTH);
        as[k + 0][row] = next[0][i].x;
        as[k + 1][row] = next[0][i].y;
        as[k + 2][row] = next[0][i].z;
        as[k + 3][row] = next[0][i].w;
        *(local float4 *)&bs[me / 32 + i * 4][me % 32 * 4] = next[1][i];
    }
}

// A work-item's rows or columns lie in fours, spread evenly over the tile.
__attribute__((always_inline))
static void take(float *to, local const float *from, int count) {
    EACH(i, count / 4)
        vstore4(*(local const float4 *)(from + i * (512 / count)), i, to);
}

kernel void pipelined(global const float *restrict a,
                      global const float *restrict b,
                      global float *restrict c, int n, float alpha) {
    local float as[2][DEPTH][128 + 4] __attribute__((aligned(16)));
    local float bs[2][DEPTH][128] __attribute__((aligned(16)));
    // Neighbours in a warp take turns at rows and columns. They then read
    // the same addresses in pairs, which local memory serves at once.
    uint me = get_local_id(0), warp = me / 32;
    uint x = (warp % (ROWS / 8) * 8 + me / 2 % 8) * 4;
    uint y = (warp / (ROWS / 8) * 4 + me / 16 % 2 * 2 + me % 2) * 4;
    uint top = get_group_id(1) * 128, left = get_group_id(0) * 128;
    a += (top + me / (DEPTH / 4)) * n + me % (DEPTH / 4) * 4;
    b += me / 32 * n + left + me % 32 * 4;

    float4 next[2][DEPTH / 4];
    float column[2][ROWS], row[2][COLS], sum[ROWS][COLS] = {{0}};
    fetch(next, a, b, n);
    store(next, as[0], bs[0], me);
    barrier(CLK_LOCAL_MEM_FENCE);
    take(column[0], as[0][0] + y, ROWS);
    take(row[0], bs[0][0] + x, COLS);

    for (int done = DEPTH, s = 0; done <= n; done += DEPTH) {
        // The last round fetches its own tiles again, which saves a branch.
        if (done < n) {
            a += DEPTH;
            b += DEPTH * n;
        }
        fetch(next, a, b, n);
        EACH(k, DEPTH) {
            if (k == DEPTH - LEAD) store(next, as[s ^ 1], bs[s ^ 1], me);
            if (k == DEPTH - 1) {
                s ^= 1;
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            take(row[(k + 1) % 2], bs[s][(k + 1) % DEPTH] + x, COLS);
            take(column[(k + 1) % 2], as[s][(k + 1) % DEPTH] + y, ROWS);
            // In a zigzag, each product shares an operand with the last.
            EACH(r, ROWS) EACH(j, COLS) {
                int q = ZIGZAG && r % 2 ? COLS - 1 - j : j;
                sum[r][q] += column[k % 2][r] * row[k % 2][q];
            }
        }
    }
    // Sums that were stored as they are would need four registers in a
    // row. Scaling them leaves the compiler free to avoid register banks.
    c += (top + y) * n + left + x;
    EACH(r, ROWS) EACH(q, COLS / 4)
        FOUR(c + (r / 4 * (512 / ROWS) + r % 4) * n + q * (512 / COLS)) =
            alpha * vload4(q, sum[r]);
}

// Things to try
// - On a GPU, `let n = 4K`. What share of the peak does each step reach?
// - Find its best setting: `clplay tune matmul.cl -e 'let n = 4K'`.
// - Move the early fetch below the second barrier. What was it worth?
// - At a small n, check against the definition instead of against
//   `naive`: `expect c = sum(k, n, a[row, k] * b[k, col])`.
