#define AT(i, j, k) ((i) + nx * ((j) + ny * (k)))
kernel void heat(float c0, float c1, global float *u, global float *v, int nx, int ny, int nz) {
    int i = get_global_id(0) + 1, j = get_global_id(1) + 1, k = get_global_id(2) + 1;
    if (i < nx - 1)
        v[AT(i, j, k)] = c1 * (u[AT(i, j, k + 1)] + u[AT(i, j, k - 1)] + u[AT(i, j + 1, k)] + u[AT(i - 1, j, k)]) - c0 * u[AT(i, j, k)];
}
