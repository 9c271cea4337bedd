// Matrix multiplication, from naive to register-blocked.
//
// All three kernels do the same 2n^3 operations. They differ in how often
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

// Things to try
// - On a GPU, `let n = 4K`. What share of the peak does each step reach?
// - Move the early fetch below the second barrier. What was it worth?
// - At a small n, check against the definition instead of against
//   `naive`: `expect c = sum(k, n, a[row, k] * b[k, col])`.
