#define B 16
kernel void hot(int iteration, global float *power, global float *src, global float *dst, int grid_cols, int grid_rows, int border_cols, int border_rows, float Cap, float step) {
    local float t[B][B];
    int tx = get_local_id(0), ty = get_local_id(1);
    int x = (B - iteration * 2) * get_group_id(0) - border_cols + tx, y = (B - iteration * 2) * get_group_id(1) - border_rows + ty;
    bool in = x >= 0 && x < grid_cols && y >= 0 && y < grid_rows, done = false;
    if (in) t[ty][tx] = src[y * grid_cols + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < iteration; i++) done = in && tx >= i + 1 && tx <= B - i - 2 && ty >= i + 1 && ty <= B - i - 2;
    if (done) dst[y * grid_cols + x] = t[ty][tx] + step / Cap * power[y * grid_cols + x];
}
