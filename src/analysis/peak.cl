// The kernels that measure a device's peak. Each stores only when a value is one that it never has,
// so that the compiler must keep the work and the memory stays idle.

#define READS 16

// Neighbouring work-items read neighbouring vectors, which is what a GPU wants.
kernel void read_interleaved(global const float4 *in, global float4 *out) {
    size_t at = get_group_id(0) * get_local_size(0) * READS + get_local_id(0);
    float4 sum = 0;
    #pragma unroll
    for (int k = 0; k < READS; k++) sum += in[at + k * get_local_size(0)];
    if (sum.x + sum.y + sum.z + sum.w == 1.0f) out[0] = sum;
}

// Each work-item reads a run of its own, which is what a CPU wants.
kernel void read_in_runs(global const float16 *in, global float16 *out) {
    size_t at = get_global_id(0) * READS;
    float16 sum = 0;
    for (int k = 0; k < READS; k++) sum += in[at + k];
    if (dot(sum.lo.lo + sum.lo.hi + sum.hi.lo + sum.hi.hi, (float4)(1.0f)) == 1.0f) out[0] = sum;
}

kernel void copy(global const float4 *in, global float4 *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
}

// Independent chains of multiply-adds hide each other's latency: 2 × CHAINS × STEPS operations a lane.
#define CHAINS 6
#define STEPS 2048
#define MULTIPLY_ADD(name, T, op, total)                                  \
    kernel void name(global const float *in, global float *out) {         \
        T x[CHAINS], a = in[0] * 0.0f + 0.999f, b = in[1] * 0.0f + 0.5f;  \
        _Pragma("unroll") for (int c = 0; c < CHAINS; c++) x[c] = (float)get_local_id(0) + c + LANES_##T; \
        for (int s = 0; s < STEPS; s += UNROLL) {                         \
            _Pragma("unroll") for (int u = 0; u < UNROLL; u++)            \
                _Pragma("unroll") for (int c = 0; c < CHAINS; c++) x[c] = op(x[c], a, b); \
        }                                                                 \
        T sum = x[0] + x[1] + x[2] + x[3] + x[4] + x[5];                  \
        if (total == -1.0f) out[0] = total;                               \
    }
#define UNROLL 64
#define LANES_float 0.0f
#define LANES_float16 (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define TOTAL16 dot(sum.lo.lo + sum.lo.hi + sum.hi.lo + sum.hi.hi, (float4)(1.0f))
#define CONTRACTED(x, a, b) (x * a + b)

MULTIPLY_ADD(scalar_flops, float, mad, sum)
MULTIPLY_ADD(vector_flops, float16, CONTRACTED, TOTAL16)
