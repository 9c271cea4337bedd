// Kernels whose accesses a compiler is free to join, drop or regroup. They show how far the
// hardware can be from a model that counts what the source says.
//@ let n = 64
//@ global 1024
//@ local 128
//@ arg in[16K] = i % 17
//@ arg count[1024] = random(0, 9)
//@ arg next[1024] = random(-300, 1024)
//@ arg out[4K] = zeros
//@ scratch out

kernel void unrolled_by_lane(global const float *in, global float *out) {
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < i % 8; k++) sum += in[k * 1024 + i];
    out[i] = sum;
}

kernel void unrolled_by_data(global const float *in, global const int *count, global float *out) {
    int i = get_global_id(0), trips = count[i];
    float sum = 0;
    for (int k = 0; k < trips; k++) sum += in[i * 8 + k];
    out[i] = sum;
}

kernel void like_arms(global const float *in, global float *out) {
    int i = get_global_id(0);
    if (i % 2 == 0) out[i] = in[i];
    else out[i] = in[4 * i];
}

kernel void read_twice(global const float *in, global float *out) {
    int i = get_global_id(0);
    out[i] = in[i] * in[i];
}

kernel void invariant_load(global const float *in, global float *out, int n) {
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < n / 8; k++) sum += in[i] * in[k * 1024 + 1024 + i];
    out[i] = sum;
}

kernel void sum_in_memory(global const float *in, global float *out, int n) {
    int i = get_global_id(0);
    for (int k = 0; k < n / 8; k++) out[i] += in[k * 1024 + i];
}

kernel void lane_by_lane(global const float4 *in, global float *out) {
    int i = get_global_id(0);
    out[i] = in[i].x + in[i].y + in[i].z + in[i].w;
}

// Nothing uses what the eighth round loads.
kernel void chase(global const int *next, global float *out) {
    int i = get_global_id(0), hops = 0;
    for (int at = i; at >= 0 && hops < 8; at = next[at]) hops++;
    out[i] = hops;
}

// The addresses are aligned for a vector, but the calls do not promise that.
kernel void vload_vstore_4(global const float *in, global float *out) {
    int i = get_global_id(0);
    vstore4(vload4(i, in), i, out);
}

//@ kernel matmul_tiled
//@ global 32, 32
//@ local 16, 16
kernel void matmul_tiled(global const float *in, global float *out, int n) {
    local float as[16][16], bs[16][16];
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
