#define TS 16
kernel void matmul(int M, int N, int K, global const float *A, global const float *B, global float *C) {
    int r = get_local_id(0), c = get_local_id(1);
    int row = TS * get_group_id(0) + r, col = TS * get_group_id(1) + c;
    local float a[TS][TS], b[TS][TS];
    float sum = 0;
    for (int t = 0; t < K / TS; t++) {
        a[c][r] = A[(TS * t + c) * M + row];
        b[c][r] = B[col * K + TS * t + r];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TS; k++) sum += a[k][r] * b[c][k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    C[col * M + row] = sum;
}
