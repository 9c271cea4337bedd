kernel void sweep(global float *A, global float *B, global float *X, int i1, int n) {
    int j = get_global_id(0);
    if (j < n) X[(n - 2 - i1) * n + j] -= X[(n - 3 - i1) * n + j] * A[(n - 3 - i1) * n + j] / B[(i1 - 1) * n + j];
}
