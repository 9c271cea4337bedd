kernel void spmv(uint m, global uint *p, global uint *c, global float *v, global float *x, global float *y) {
    uint r = get_global_id(0), end = p[r + 1];
    float sum = 0;
    for (uint j = p[r]; j != end; j++) sum += v[j] * x[c[j]];
    y[r] = sum;
}
