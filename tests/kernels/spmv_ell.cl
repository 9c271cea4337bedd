kernel void spmv(global const float *val, global const float *x, global const int *cols, global const int *rowLengths, int dim, global float *y) {
    int t = get_global_id(0);
    if (t >= dim) return;
    float sum = 0;
    for (int i = 0; i < rowLengths[t]; i++) sum += val[i * dim + t] * x[cols[i * dim + t]];
    y[t] = sum;
}
