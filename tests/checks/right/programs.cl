// Everyday C that stays inside its arrays and keeps its groups together, written in many styles.

//@ global 64
//@ local 16
//@ arg src[64] = iota
//@ arg dst[64]

//@ variant box_filter_with_a_halo
//@ global 8, 8
//@ local 4, 4
//@ expect dst = sum(k, 9, src[clamp(i / 8 + k / 3 - 1, 0, 7) * 8 + clamp(i % 8 + k % 3 - 1, 0, 7)])
enum { SIDE = 4, APRON = SIDE + 2 };

static void load_tile(__local float tile[][APRON], __global const float *image)
{
    int2 corner = SIDE * (int2)(get_group_id(0), get_group_id(1)) - 1;
    for (int k = get_local_id(1) * SIDE + get_local_id(0); k < APRON * APRON; k += SIDE * SIDE) {
        int2 p = clamp(corner + (int2)(k % APRON, k / APRON), 0, 7);
        tile[k / APRON][k % APRON] = image[p.y * 8 + p.x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void box_filter_with_a_halo(__global const float *src, __global float *dst)
{
    __local float tile[APRON][APRON];
    load_tile(tile, src);
    float sum = 0.f;
    for (int dy = 0; dy < 3; dy++) {
        __local const float *line = &tile[get_local_id(1) + dy][get_local_id(0)];
        sum += line[0] + line[1] + line[2];
    }
    dst[get_global_id(1) * 8 + get_global_id(0)] = sum;
}

//@ variant tail_by_falling_through
//@ expect dst = i * (i - 1) / 2
__kernel void tail_by_falling_through(__global const float *src, __global float *dst)
{
    uint left = get_global_id(0);
    float4 sum = 0;
    for (; left >= 4; left -= 4, src += 4) sum += *(__global const float4 *)src;
    switch (left) {
        case 3: sum.z += src[2];
        case 2: sum.y += src[1];
        case 1: sum.x += src[0];
    }
    dst[get_global_id(0)] = dot(sum, (float4)(1));
}

//@ variant reader_with_a_cursor
//@ arg bytes[128] = i % 2 ? 1 : i / 2
//@ expect dst = i + 256
uint next_byte(__global const uchar **cursor) { return *(*cursor)++; }

__kernel void reader_with_a_cursor(__global const uchar *bytes, __global float *dst)
{
    __global const uchar *at = bytes + 2 * get_global_id(0);
    uint word = next_byte(&at);
    word |= next_byte(&at) << 8;
    dst[(at - bytes) / 2 - 1] = word;
}

//@ variant search_left_by_goto
//@ expect dst = (i ^ 15) % 16
__kernel void search_left_by_goto(__global const float *src, __global float *dst)
{
    __local float table[4][4];
    __local int places[16];
    int lid = get_local_id(0), r, c;
    table[lid >> 2][lid & 3] = src[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (r = 0; r < 4; r++)
        for (c = 0; c < 4; c++)
            if (table[r][c] == src[get_global_id(0)]) goto found;
    r = c = -1;
found:
    places[lid] = r * 4 + c;
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[get_global_id(0)] = places[15 - lid];
}

//@ variant median_of_five
//@ expect dst = i
void sort_in_place(float w[], int n)
{
    for (int k = 1, j; k < n; k++) {
        float v = w[k];
        for (j = k - 1; j >= 0 && w[j] > v; j--) w[j + 1] = w[j];
        w[j + 1] = v;
    }
}

__kernel void median_of_five(__global const float *src, __global float *dst)
{
    float w[5], *fill = w + 5;
    for (int d = -2; fill != w; d++) *--fill = src[clamp((int)get_global_id(0) + d, 0, 63)];
    sort_in_place(w, sizeof(w) / sizeof(*w));
    dst[get_global_id(0)] = 2[w];
}

//@ variant hash_state_in_a_union
//@ expect dst = 4 * i + 6
typedef struct {
    union { uint words[2]; uchar bytes[8]; } block;
    uint used;
} hash_ctx;

static hash_ctx absorb(hash_ctx ctx, uchar byte)
{
    ctx.block.bytes[ctx.used++] = byte;
    return ctx;
}

__kernel void hash_state_in_a_union(__global float *dst)
{
    hash_ctx ctx = (hash_ctx){ { { 0, 0 } }, 4 };
    for (int k = 0; k < 4; k++) ctx = absorb(ctx, get_global_id(0) + k);
    uchar4 b = as_uchar4(ctx.block.words[1]);
    dst[get_global_id(0)] = b.x + b.y + b.z + ((uchar *)&ctx.block)[7];
}

//@ variant rows_with_a_pitch_in_bytes
//@ global 7, 8
//@ local 7, 2
//@ arg src[63] = iota
//@ arg dst[63] = zeros
//@ expect dst = i % 8 < 7 ? -i : 0
#define ROW(T, base, y) ((__global T *)((__global char *)(base) + (y) * 32))

__kernel void rows_with_a_pitch_in_bytes(__global const float *src, __global float *dst)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    __global float *to = (__global float *)((uintptr_t)dst + y * 32);
    to[x] = -ROW(const float, src, y)[x];
}

//@ variant digits_from_a_string
//@ expect dst = i % 16 < 10 ? '0' + i % 16 : 'a' + i % 16 - 10
__constant char HEX[] = "0123456789abcdef";
__constant struct { float scale; short shifts[2]; } MODES[2] = { { 0.5f, { 1, 2 } }, { 1.0f, { 3, 0 } } };

__kernel void digits_from_a_string(__global float *dst)
{
    __constant char *digit = HEX + (get_global_id(0) & 15);
    dst[get_global_id(0)] = *digit * MODES[1].scale + MODES[1].shifts[1] + HEX[sizeof HEX - 1];
}

//@ variant kernel_that_calls_a_kernel
//@ arg spare[16]
//@ expect dst = src[i ^ 15]
__kernel void turn_round(__global const float *src, __global float *dst, __local float *spare)
{
    spare[get_local_id(0)] = src[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[get_global_id(0)] = spare[get_local_size(0) - 1 - get_local_id(0)];
}

__kernel void kernel_that_calls_a_kernel(__global const float *src, __global float *dst, __local float *spare)
{
    prefetch(src + get_global_id(0), 1);
    if (get_num_groups(0) > 1) turn_round(src, dst, spare);
}

//@ variant sums_in_three_launches
//@ arg sums[16]
//@ arg dst[1]
//@ arg rest[4]
//@ local 4
//@ global 64
//@ run sum_fours(src, sums)
//@ global 16
//@ run sum_fours(sums, rest)
//@ global 4
//@ run sum_fours(rest, dst)
//@ expect dst = sum(src)
__kernel void sum_fours(__global const float *terms, __global float *totals)
{
    __local union { float4 whole; float parts[4]; } four;
    four.parts[get_local_id(0)] = terms[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0)) return;
    float2 halves = four.whole.lo + four.whole.hi;
    totals[get_group_id(0)] = halves.even + halves.odd;
}

//@ variant indices_counted_from_one
//@ expect dst = 63 - i
int lower_bound(__global const float *first, __global const float *last, float key)
{
    __global const float *const origin = first;
    while (first < last) {
        __global const float *middle = first + (last - first) / 2;
        if (*middle < key) first = middle + 1; else last = middle;
    }
    return first - origin + 1;
}

__kernel void indices_counted_from_one(__global const float *src, __global float *dst)
{
    dst[lower_bound(src, &src[64], 63 - get_global_id(0)) - 1] = get_global_id(0);
}
