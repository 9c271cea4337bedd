// Other faults than races in well-known algorithms, written in many styles.

//@ global 64
//@ local 16
//@ arg src[64] = iota
//@ arg dst[64]

//@ variant halo_on_one_side_only
#define WG 16
#define RADIUS 2
#define FOR_STRIDED(k, count) for (int k = get_local_id(0); k < (count); k += WG)

__kernel void halo_on_one_side_only(__global const float *src, __global float *dst)
{
    __local float cache[WG + RADIUS];
    const int base = get_group_id(0) * WG - RADIUS;
    FOR_STRIDED(k, WG + RADIUS)
        cache[k] = src[clamp(base + k, 0, 63)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.f;
    for (int d = -RADIUS; d <= RADIUS; d++)
        sum += cache[get_local_id(0) + RADIUS + d]; // fault: bounds cache
    dst[get_global_id(0)] = sum;
}

//@ variant traversal_stack
typedef struct { int top; int nodes[4]; } Stack;
#define PUSH(s, node) ((s)->nodes[(s)->top++] = (node))

void descend(Stack *stack, int node)
{
    for (; node > 1; node >>= 1)
        PUSH(stack, node ^ 1); // fault: bounds
}

__kernel void traversal_stack(__global float *dst)
{
    Stack pending = { .top = 0 };
    descend(&pending, get_global_id(0));
    dst[get_global_id(0)] = pending.top;
}

//@ variant goto_past_a_barrier
__kernel void goto_past_a_barrier(__global const float *src, __global float *dst)
{
    __local float roots[WG];
    float result = -1.0f, v = src[get_global_id(0)] - 5.0f;
    if (v < 0.0f)
        goto done;
    roots[get_local_id(0)] = sqrt(v);
    barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
    result = roots[WG - 1];
done:
    dst[get_global_id(0)] = result;
}

//@ variant ragged_edge_of_a_picture
//@ global 8, 8
//@ local 4, 4
//@ arg size = [8, 7]
void stage(__local float tile[4][4], float value)
{
    tile[get_local_id(1)][get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier
}

__kernel void ragged_edge_of_a_picture(__global const float *src, __global float *dst, int2 size)
{
    __local float tile[4][4];
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    if (any(p >= size)) return;
    stage(tile, src[p.y * size.x + p.x]); // fault: barrier
    dst[p.y * size.x + p.x] = tile[0][get_local_id(0)];
}

// The offset skips the first plane, and the range was not made smaller for it.
//@ variant stencil_with_an_offset
//@ global 2, 2, 3
//@ local 2, 2, 1
//@ offset 1, 1, 1
__kernel void stencil_with_an_offset(__global const float *src, __global float *dst)
{
    const size_t at = get_global_id(0) + 4 * (get_global_id(1) + 4 * get_global_id(2));
    __global const float *c = src + at;
    dst[at] = c[-1] + c[1]
            + c[-4] + c[4]
            + c[-16] + c[16] // fault: bounds src
            - 6.0f * *c;
}

//@ variant text_without_a_terminator
//@ arg text[64] = i % 10 == 9 ? 0 : 'a'
__kernel void text_without_a_terminator(__global const char *text, __global float *dst)
{
    __global const char *start = text + get_global_id(0), *p = start;
    while (*p) // fault: bounds text[64]
        ++p;
    dst[get_global_id(0)] = p - start;
}

//@ variant month_counted_from_one
__constant uchar DAYS[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };

__kernel void month_counted_from_one(__global float *dst)
{
    int month = get_global_id(0) % 12 + 1, days;
    switch (month) {
    case 2:
        days = 29;
        break;
    default:
        days = DAYS[month]; // fault: bounds DAYS[12]
    }
    dst[get_global_id(0)] = days;
}

//@ variant median_with_its_tests_swapped
__kernel void median_with_its_tests_swapped(__global const float *src, __global float *dst)
{
    __private float w[5];
    for (int n = 0; n < 5; n++) {
        float v = src[(get_global_id(0) + n) & 63];
        int j = n - 1;
        for (; w[j] > v && j >= 0; j--) // fault: bounds w[-1]
            w[j + 1] = w[j];
        w[j + 1] = v;
    }
    dst[get_global_id(0)] = w[2];
}

//@ variant dot_product_of_a_short_vector
//@ arg count = 50
//@ arg partial[16]
__kernel void dot_product_of_a_short_vector(__global const float4 *src, __global float *dst,
                                            __local float *partial, const unsigned int count)
{
    const unsigned int gid = get_global_id(0), lid = get_local_id(0);
    if (gid < count) partial[lid] = dot(src[gid], src[gid]);
    unsigned int stride = get_local_size(0);
    while ((stride >>= 1) != 0) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < stride) partial[lid] += partial[lid + stride]; // fault: unwritten
    }
    if (!lid) dst[get_group_id(0)] = *partial;
}

//@ variant sparse_rows_without_an_end
//@ arg starts[64] = iota
__kernel void sparse_rows_without_an_end(__global const int *restrict starts, __global const float *restrict src,
                                         __global float *restrict dst)
{
    int row = get_global_id(0);
    float sum = 0;
    for (int k = starts[row];
         k < min(starts[row + 1], 64); // fault: bounds starts[64]
         k++)
        sum += src[k];
    dst[row] = sum;
}

//@ variant each_until_it_converges
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

__kernel void each_until_it_converges(__global const float *src, __global float *dst)
{
    float a = src[get_global_id(0)] + 1, x = a;
    do {
        x = 0.5f * (x + a / x);
        __syncthreads(); // fault: barrier
    } while (fabs(x * x - a) > 0.01f);
    dst[get_global_id(0)] = x;
}

//@ variant more_bins_than_work_items
typedef struct { uint total; uint bins[32]; } Histogram;

void count_in(__local Histogram *h, uint bin)
{
    atomic_inc(h->bins + bin); // fault: unwritten
}

__kernel void more_bins_than_work_items(__global const float *src, __global float *dst)
{
    __local Histogram h;
    h.bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    count_in(&h, convert_uint(src[get_global_id(0)]) & 31);
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[get_global_id(0)] = h.bins[get_local_id(0)];
}

//@ variant trace_of_a_smaller_matrix
typedef float mat3[3][3];

float trace_of(mat3 m, int order)
{
    float sum = 0;
    for (int k = 0; k < order; k++) sum += m[k][k]; // fault: bounds
    return sum;
}

__kernel void trace_of_a_smaller_matrix(__global const float *src, __global float *dst)
{
    mat3 m = { { src[0], 0, 0 }, { 0, src[1], 0 }, { 0, 0, src[2] } };
    dst[get_global_id(0)] = trace_of(m, 4);
}

//@ variant parent_of_the_root
//@ arg tree[64] = {parent: i - 1, weight: 1}
struct node { int parent; float weight; };

__kernel void parent_of_the_root(__global const struct node *tree, __global float *dst)
{
    __global const struct node *n = &tree[get_global_id(0)];
    n = tree + n->parent;
    dst[get_global_id(0)] = n->weight; // fault: bounds tree[-1]
}
