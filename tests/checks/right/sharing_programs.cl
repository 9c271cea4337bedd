// Well-known algorithms that share memory in good order, written in many styles.

//@ global 64
//@ local 16
//@ arg src[64] = iota
//@ arg dst[64]

//@ variant sgemm
//@ global 8, 8
//@ local 4, 4
//@ expect dst = sum(k, 8, src[i / 8 * 8 + k] * src[k * 8 + i % 8])
#define TS 4
#define AT(tile, r, c) tile[(r) * TS + (c)]

__kernel __attribute__((reqd_work_group_size(TS, TS, 1)))
void sgemm(const __global float* restrict src, __global float* restrict dst)
{
    __local float As[TS * TS] __attribute__((aligned(16))), Bs[TS * TS];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const __global float *a = src + get_global_id(1) * 8, *b = src + get_global_id(0);
    float acc = 0.0f;
    for (int t = 0; t < 8; t += TS, a += TS, b += TS * 8)
    {
        AT(As, ty, tx) = a[tx];
        AT(Bs, tx, ty) = b[ty * 8];
        barrier(CLK_LOCAL_MEM_FENCE);
        acc += dot(((__local float4*)As)[ty], vload4(tx, Bs));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    dst[get_global_id(1) * 8 + get_global_id(0)] = acc;
}

//@ variant blelloch
//@ global 32
//@ arg temp[34]
//@ expect dst = sum(k, 32, k < i % 32 ? src[i / 32 * 32 + k] : 0)
#define PADDED(n) ((n) + ((n) >> 4))

__kernel void blelloch(__global const float *src, __global float *dst, __local float *temp)
{
    int thid = get_local_id(0), n = 2 * get_local_size(0), offset = 1;
    src += get_group_id(0) * n;
    dst += get_group_id(0) * n;
    temp[PADDED(thid)] = src[thid];
    temp[PADDED(thid + n / 2)] = src[thid + n / 2];
    for (int d = n >> 1; d > 0; d >>= 1, offset <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thid < d) temp[PADDED(offset * (2 * thid + 2) - 1)] += temp[PADDED(offset * (2 * thid + 1) - 1)];
    }
    if (thid == 0) temp[PADDED(n - 1)] = 0;
    for (int d = 1; d < n; d <<= 1) {
        offset >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thid >= d) continue;
        __local float *l = &temp[PADDED(offset * (2 * thid + 1) - 1)], *r = &temp[PADDED(offset * (2 * thid + 2) - 1)];
        float t = *l;
        *l = *r, *r += t;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[thid] = temp[PADDED(thid)];
    dst[thid + n / 2] = temp[PADDED(thid + n / 2)];
}

// Row and column k are read by all, and never improve in round k.
//@ variant floyd_warshall
//@ global 8, 8
//@ local 4, 4
//@ arg dist[8, 8] = abs(row - col) <= 1 ? abs(row - col) : 99
//@ repeat 8 as t
//@ run shorten(dist, t)
//@ end
//@ expect dist = abs(row - col)
__kernel void shorten(__global uint *dist, const uint k)
{
    __global uint (*d)[8] = (__global uint (*)[8])dist;
    size_t to = get_global_id(0), from = get_global_id(1);
    uint via = d[from][k] + d[k][to];
    if (via < d[from][to]) d[from][to] = via;
}

//@ variant odd_even_sort
//@ expect dst = src[i ^ 15]
bool put_in_order(__local float *pair)
{
    if (pair[0] >= pair[1]) return false;
    vstore2(vload2(0, pair).yx, 0, pair);
    return true;
}

__kernel void odd_even_sort(__global const float *src, __global float *dst)
{
    __local float keys[16];
    __local int swaps;
    const int lid = get_local_id(0);
    keys[lid] = src[get_global_id(0)];
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid == 0) swaps = 0;
        for (int phase = 0; phase < 2; ++phase) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if ((lid & 1) == phase && lid < 15 && put_in_order(keys + lid)) atomic_inc(&swaps);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (swaps);
    dst[get_global_id(0)] = keys[lid];
}

//@ variant reductions_from_a_template
//@ expect dst = 15
#define DEFINE_REDUCE(name, T, op)                                \
    T reduce_##name(__local T *s, T v) {                          \
        uint l = get_local_id(0);                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                             \
        s[l] = v;                                                 \
        for (uint h = get_local_size(0) / 2; h; h /= 2) {         \
            barrier(CLK_LOCAL_MEM_FENCE);                         \
            if (l < h) s[l] = op(s[l], s[l + h]);                 \
        }                                                         \
        barrier(CLK_LOCAL_MEM_FENCE);                             \
        return s[0];                                              \
    }
DEFINE_REDUCE(max, float, fmax)
DEFINE_REDUCE(min, float, fmin)

__kernel void reductions_from_a_template(__global const float *src, __global float *dst)
{
    __local float s[16];
    float v = src[get_global_id(0)];
    dst[get_global_id(0)] = reduce_max(s, v) - reduce_min(s, v);
}

//@ variant wavefront
//@ global 8
//@ local 8
//@ arg dst[64] = zeros
//@ expect dst = i / 8 + i % 8 + 1
__kernel void wavefront(__global float *dst)
{
    const int r = get_local_id(0);
    for (int diagonal = 0; diagonal < 15; diagonal++, barrier(CLK_GLOBAL_MEM_FENCE)) {
        const int c = diagonal - r;
        if (c < 0 || c > 7) continue;
        __global float *cell = dst + r * 8 + c;
        *cell = 1 + fmax(r ? cell[-8] : 0.0f, c ? *(cell - 1) : 0.0f);
    }
}

//@ variant tiles_from_a_work_queue
//@ global 32
//@ arg next[1] = zeros
//@ expect dst = 2 * src[i]
__kernel void tiles_from_a_work_queue(__global const float *src, __global float *dst, volatile __global uint *next)
{
    __local uint tile;
    for (;;) {
        if (get_local_id(0) == 0) tile = atomic_inc(next);
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint at = tile * 16 + get_local_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (at >= 64) return;
        dst[at] = 2 * src[at];
    }
}

//@ variant cube_turned_in_a_struct
//@ global 4, 4, 4
//@ local 2, 2, 2
//@ offset 10, 20, 30
//@ expect dst = src[i ^ 21] + 1
typedef struct { float cells[2][2][2]; float bias; } Shared;

__kernel void cube_turned_in_a_struct(__global const float *src, __global float *dst)
{
    __local Shared shared;
    __local Shared *const sh = &shared;
    uint3 l = (uint3)(get_local_id(0), get_local_id(1), get_local_id(2));
    size_t at = 0;
    for (int dim = 2; dim >= 0; dim--) at = at * 4 + get_global_id(dim) - get_global_offset(dim);
    sh->cells[l.z][l.y][l.x] = src[at];
    if (all(l == (uint3)(1))) (*sh).bias = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[at] = shared.cells[!l.z][!l.y][!l.x] + sh->bias;
}

//@ variant butterflies_in_place
//@ global 32
//@ arg wave[64] = ones
//@ repeat 6 as t
//@ run butterfly(wave, 1 << t)
//@ end
//@ expect wave = i == 0 ? 64 : 0
typedef float2 complex_t;

__kernel void butterfly(__global complex_t *wave, int span)
{
    int k = get_global_id(0), low = k & (span - 1);
    wave += ((k - low) << 1) + low;
    complex_t u = wave[0], v = wave[span];
    wave->x = u.x + v.x;
    wave->y = u.y + v.y;
    wave[span] = (complex_t)(u.s0 - v.s0, u.hi - v.hi);
}

//@ variant one_space_for_two_types
//@ arg space[16]
//@ expect dst = src[i ^ 1] + (i % 16 ^ 15)
__kernel void one_space_for_two_types(__global const float *src, __global float *dst, __local int *space)
{
    const int lid = get_local_id(0);
    __local float *values = (__local float *)space;
    values[lid] = src[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float mine = values[lid ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    {
        __local uchar *values = (__local uchar *)space + 3;
        values[lid] = lid;
        barrier(CLK_LOCAL_MEM_FENCE);
        mine += values[lid ^ 15];
    }
    dst[get_global_id(0)] = mine;
}

//@ variant split_into_two_lists
//@ arg sizes[2] = zeros
//@ arg evens[32]
//@ arg odds[32]
//@ unordered evens
//@ unordered odds
//@ expect evens = 2 * i
//@ expect odds = 2 * i + 1
__kernel void split_into_two_lists(__global int *evens, __global int *odds, __global int *sizes)
{
    int v = get_global_id(0);
    (v & 1 ? odds : evens)[atomic_inc(sizes + (v & 1))] = v;
}
