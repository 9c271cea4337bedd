// Groups whose rows are not warps. Work-items fill the warps with their first dimension fastest.
//@ let width = 96
//@ arg in[16K] = i % 17
//@ arg out[16K] = zeros
//@ scratch out

//@ variant rows_16x16
//@ global 64, 32
//@ local 16, 16
//@ run rows

//@ variant rows_8x8
//@ global 64, 32
//@ local 8, 8
//@ run rows

//@ variant rows_32x4
//@ global 64, 32
//@ local 32, 4
//@ run rows

// Warps straddle the rows, and the last of a group is not full.
//@ variant rows_12x5
//@ global 60, 30
//@ local 12, 5
//@ run rows

//@ variant rows_48
//@ global 96, 8
//@ local 48, 1
//@ run rows

//@ variant rows_1x64
//@ global 8, 64
//@ local 1, 64
//@ run rows

kernel void rows(global const float *in, global float *out, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * width + x] = in[y * width + x];
}

//@ variant columns_16x16
//@ global 64, 64
//@ local 16, 16
//@ run columns

//@ variant columns_8x8
//@ global 64, 64
//@ local 8, 8
//@ run columns

kernel void columns(global const float *in, global float *out, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    out[x * width + y] = in[y * width + x];
}

//@ variant volume_4x4x4
//@ global 16, 16, 8
//@ local 4, 4, 4
//@ run volume

//@ variant volume_8x2x3
//@ global 16, 16, 6
//@ local 8, 2, 3
//@ run volume

kernel void volume(global const float *in, global float *out) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    out[(z * 16 + y) * 16 + x] = in[(x * 16 + y) * 8 + z];
}

//@ variant triangle
//@ global 48, 48
//@ local 16, 8
kernel void triangle(global const float *in, global float *out, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x <= y) out[y * width + x] = in[y * width + x];
}

//@ variant trips_by_row
//@ global 32, 32
//@ local 8, 8
kernel void trips_by_row(global const float *in, global float *out, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    #pragma unroll 1
    for (int k = 0; k <= y % 6; k++) sum += in[(y + k) * width + x];
    out[y * width + x] = sum;
}

//@ variant tile_8x8
//@ global 32, 32
//@ local 8, 8
kernel void tile_8x8(global const float *in, global float *out, int width) {
    local float tile[8][32];
    int x = get_local_id(0), y = get_local_id(1);
    int at = get_global_id(1) * width + get_global_id(0);
    tile[y][x] = in[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = tile[x][y];
}

//@ variant reverse_48
//@ global 480
//@ local 48
kernel void reverse_48(global const float *in, global float *out) {
    local float tile[96];
    int l = get_local_id(0), i = get_global_id(0);
    tile[2 * l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[2 * (47 - l)];
}
