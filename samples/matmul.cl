// Matrix multiplication, from naive to register-blocked.
//
// All three kernels do the same 2n^3 operations. They differ in how often
// a value is used once it has been fetched.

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
//@ define DEPTH = 16
//@ global n / 8, n / 8
kernel void blocked(global const float *a, global const float *b,
                    global float *c, int n) {
    local float4 as[128][DEPTH / 4], bs[DEPTH][32];
    int x = get_local_id(0), y = get_local_id(1);
    int top = get_group_id(1) * 128, left = get_group_id(0) * 128;
    float4 sum[8][2] = {{0}};

    for (int k0 = 0; k0 < n; k0 += DEPTH) {
        #pragma unroll
        for (int part = 0; part < DEPTH / 8; part++) {
            uint j = part * 256 + y * 16 + x;
            uint row = j / (DEPTH / 4), col = j % (DEPTH / 4);
            as[row][col] = FOUR(a + (top + row) * n + k0 + col * 4);
            row = j / 32, col = j % 32;
            bs[row][col] = FOUR(b + (k0 + row) * n + left + col * 4);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (int k = 0; k < DEPTH; k++) {
            // Two runs of four columns, so that neighbours read neighbours.
            float4 near = bs[k][x], far = bs[k][x + 16];
            #pragma unroll
            for (int r = 0; r < 8; r++) {
                float factor = ((local float *)as[r * 16 + y])[k];
                sum[r][0] += factor * near;
                sum[r][1] += factor * far;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    #pragma unroll
    for (int r = 0; r < 8; r++) {
        global float *out = c + (top + r * 16 + y) * n + left + x * 4;
        FOUR(out) = sum[r][0];
        FOUR(out + 64) = sum[r][1];
    }
}

// Things to try
// - On a GPU, `let n = 4K`. What share of the peak does each step reach?
// - `define DEPTH in 8, 16, 32`: fewer barriers, more local memory.
// - At a small n, check against the definition instead of against
//   `naive`: `expect c = sum(k, n, a[row, k] * b[k, col])`.
