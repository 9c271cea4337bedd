// As much of OpenCL C as the kernels in tests/counters use. cuda.py rewrites the keywords.
#pragma once

typedef unsigned char uchar;

__device__ inline size_t along(dim3 sizes, int axis) {
    return axis == 0 ? sizes.x : axis == 1 ? sizes.y : sizes.z;
}

__device__ inline size_t get_local_id(int axis) { return along(threadIdx, axis); }
__device__ inline size_t get_local_size(int axis) { return along(blockDim, axis); }
__device__ inline size_t get_group_id(int axis) { return along(blockIdx, axis); }
__device__ inline size_t get_num_groups(int axis) { return along(gridDim, axis); }

__device__ inline size_t get_global_id(int axis) {
    return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}

__device__ inline size_t get_global_size(int axis) { return get_num_groups(axis) * get_local_size(axis); }

#define barrier(fence) __syncthreads()

struct alignas(32) float8 {
    float4 lo, hi;
};

// These may assume the alignment of a float and no more.
__device__ inline float3 vload3(size_t at, const float *from) {
    from += 3 * at;
    return {from[0], from[1], from[2]};
}

__device__ inline float4 vload4(size_t at, const float *from) {
    from += 4 * at;
    return {from[0], from[1], from[2], from[3]};
}

__device__ inline void vstore3(float3 value, size_t at, float *to) {
    to += 3 * at;
    to[0] = value.x, to[1] = value.y, to[2] = value.z;
}

__device__ inline void vstore4(float4 value, size_t at, float *to) {
    to += 4 * at;
    to[0] = value.x, to[1] = value.y, to[2] = value.z, to[3] = value.w;
}
