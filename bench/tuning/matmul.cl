// A tiled matrix product. A group of WX x WY work-items stages TK steps of k in local memory, and
// each work-item keeps RY x RX vectors of VW results in registers.

//@ let n = 512
//@ define WX in 16, 8, 4
//@ define WY in 16, 8, 4
//@ define RX in 1, 2
//@ define RY in 1, 2, 4, 8
//@ define VW in 1, 4, 8, 16
//@ define TK in 16, 32
//@ where (WY * RY + WX * RX * VW) * TK * 4 <= 49152
//@ global n / (RX * VW), n / RY
//@ local WX, WY
//@ arg a[n, n] = random(0, 1)
//@ arg b[n, n] = random(0, 1)
//@ arg c[n, n]
//@ expect c = sum(k, n, a[row, k] * b[k, col])

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#if VW == 1
#define VECTOR float
#else
#define VECTOR JOIN(float, VW)
#endif

#define ROWS (WY * RY)
#define COLUMNS (WX * RX)

kernel __attribute__((reqd_work_group_size(WX, WY, 1)))
void matmul(global const float *a, global const float *b, global float *c, int n) {
    local float as[ROWS][TK];
    local VECTOR bs[TK][COLUMNS];
    int x = get_local_id(0), y = get_local_id(1);
    int top = get_group_id(1) * ROWS, left = get_group_id(0) * COLUMNS, width = n / VW;

    VECTOR sum[RY][RX];
    for (int r = 0; r < RY; r++)
        for (int s = 0; s < RX; s++) sum[r][s] = 0;

    for (int k0 = 0; k0 < n; k0 += TK) {
        for (int i = y * WX + x; i < ROWS * TK; i += WX * WY)
            as[i / TK][i % TK] = a[(top + i / TK) * n + k0 + i % TK];
        for (int i = y * WX + x; i < TK * COLUMNS; i += WX * WY)
            bs[i / COLUMNS][i % COLUMNS] =
                ((global const VECTOR *)b)[(k0 + i / COLUMNS) * width + left + i % COLUMNS];
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int k = 0; k < TK; k++) {
#pragma unroll
            for (int r = 0; r < RY; r++) {
#pragma unroll
                for (int s = 0; s < RX; s++) sum[r][s] += as[y * RY + r][k] * bs[k][s * WX + x];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int r = 0; r < RY; r++)
        for (int s = 0; s < RX; s++)
            ((global VECTOR *)c)[(top + y * RY + r) * width + left + s * WX + x] = sum[r][s];
}
