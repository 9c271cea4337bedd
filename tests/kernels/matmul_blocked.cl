#define TS 32
#define WORK 8
#define STEP (TS / WORK)
kernel void matmul(int M, int N, int K, global const float *A, global const float *B, global float *C) {
    int r = get_local_id(0), c = get_local_id(1);
    int row = TS * get_group_id(0) + r, col = TS * get_group_id(1) + c;
    local float a[TS][TS], b[TS][TS];
    float sum[WORK] = {0};
    for (int t = 0; t < K / TS; t++) {
        for (int w = 0; w < WORK; w++) {
            a[c + w * STEP][r] = A[(TS * t + c + w * STEP) * M + row];
            b[c + w * STEP][r] = B[(col + w * STEP) * K + TS * t + r];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TS; k++)
            for (int w = 0; w < WORK; w++) sum[w] += a[k][r] * b[c + w * STEP][k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int w = 0; w < WORK; w++) C[(col + w * STEP) * M + row] = sum[w];
}
