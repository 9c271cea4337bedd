kernel void matmul(int order, global float *A, global float *B, global float *C, local float *column) {
    int i = get_global_id(0);
    float mine[1024];
    if (i >= order) return;
    for (int k = 0; k < order; k++) mine[k] = A[i * order + k];
    for (int j = 0; j < order; j++) {
        float sum = 0;
        for (int k = 0; k < order; k++) sum += mine[k] * B[k * order + j];
        C[i * order + j] = sum;
    }
}
