// Small forms of common kernels.
//@ let n = 64
//@ global 2048
//@ local 256
//@ arg in[16K] = i % 17
//@ arg index[2048] = random(0, 2048)
//@ arg order[2048] = permutation
//@ arg starts[2049] = 3 * i + i * i % 3
//@ arg out[4K] = zeros
//@ scratch out

kernel void gather(global const float *in, global const int *index, global float *out) {
    int i = get_global_id(0);
    out[i] = in[index[i]];
}

kernel void scatter(global const float *in, global const int *order, global float *out) {
    int i = get_global_id(0);
    out[order[i]] = in[i];
}

kernel void local_gather(global const float *in, global const int *index, global float *out) {
    local float table[256];
    int l = get_local_id(0), i = get_global_id(0);
    table[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = table[index[i] % 256];
}

kernel void sparse_rows(global const float *in, global const int *starts, global const int *index,
                        global float *out) {
    int row = get_global_id(0), end = starts[row + 1];
    float sum = 0;
    #pragma unroll 1
    for (int k = starts[row]; k < end; k++) sum += in[index[k % 2048]];
    out[row] = sum;
}

kernel void binary_search(global const int *starts, global const int *index, global float *out) {
    int i = get_global_id(0), key = index[i], low = 0, high = 2000;
    while (low < high) {
        int middle = (low + high) / 2;
        if (starts[middle] < key) low = middle + 1;
        else high = middle;
    }
    out[i] = low;
}

kernel void grid_stride(global const float *in, global float *out, int n) {
    float sum = 0;
    #pragma unroll 1
    for (int at = get_global_id(0); at < 150 * n + 7; at += get_global_size(0)) sum += in[at];
    out[get_global_id(0)] = sum;
}

kernel void reduce_tree(global const float *in, global float *out) {
    local float sums[256];
    int l = get_local_id(0);
    sums[l] = in[get_global_id(0)];
    for (int active = get_local_size(0) / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < active) sums[l] += sums[l + active];
    }
    if (l == 0) out[get_group_id(0)] = sums[0];
}

kernel void reduce_strided(global const float *in, global float *out) {
    local float sums[256];
    int l = get_local_id(0), size = get_local_size(0);
    sums[l] = in[get_global_id(0)];
    for (int stride = 1; stride < size; stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int at = 2 * stride * l;
        if (at < size) sums[at] += sums[at + stride];
    }
    if (l == 0) out[get_group_id(0)] = sums[0];
}

kernel void reduce_modulo(global const float *in, global float *out) {
    local float sums[256];
    int l = get_local_id(0), size = get_local_size(0);
    sums[l] = in[get_global_id(0)];
    for (int stride = 1; stride < size; stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l % (2 * stride) == 0) sums[l] += sums[l + stride];
    }
    if (l == 0) out[get_group_id(0)] = sums[0];
}

kernel void scan(global const float *in, global float *out) {
    local float sums[256];
    int l = get_local_id(0), i = get_global_id(0), size = get_local_size(0);
    sums[l] = in[i];
    for (int back = 1; back < size; back *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float earlier = l >= back ? sums[l - back] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[l] += earlier;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = sums[l];
}

kernel void blur_with_halo(global const float *in, global float *out) {
    local float tile[258];
    int l = get_local_id(0), i = get_global_id(0);
    tile[l] = in[i];
    if (l < 2) tile[256 + l] = in[i + 256];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[l] + tile[l + 1] + tile[l + 2];
}

//@ kernel transpose_tiled
//@ global n, n / 4
//@ local 32, 8
kernel void transpose_tiled(global const float *in, global float *out, int n) {
    local float tile[32][32];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    for (int r = 0; r < 32; r += 8) tile[y + r][x] = in[(top + y + r) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int r = 0; r < 32; r += 8) out[(left + y + r) * n + top + x] = tile[x][y + r];
}

//@ kernel matmul_naive
//@ global 32, 32
//@ local 16, 16
kernel void matmul_naive(global const float *in, global float *out, int n) {
    global const float *a = in, *b = in + n * n;
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
    out[row * n + col] = sum;
}

// The padding keeps a compiler from joining the loads along a row.
//@ kernel matmul_padded
//@ global 32, 32
//@ local 16, 16
kernel void matmul_padded(global const float *in, global float *out, int n) {
    local float as[16][17], bs[16][17];
    global const float *a = in, *b = in + n * n;
    int col = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int k0 = 0; k0 < n; k0 += 16) {
        as[y][x] = a[row * n + k0 + x];
        bs[y][x] = b[(k0 + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) sum += as[y][k] * bs[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * n + col] = sum;
}

//@ kernel stencil
//@ global n, n
//@ local 16, 16
kernel void stencil(global const float *in, global float *out, int n) {
    int x = get_global_id(0), y = get_global_id(1), at = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
    out[at] = in[at - 1] + in[at + 1] + in[at - n] + in[at + n] - 4 * in[at];
}
