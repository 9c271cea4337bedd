// Races in well-known algorithms, written in many styles. Nothing here strays or diverges.

//@ global 64
//@ local 16

//@ variant sgemm
//@ global 16, 16
//@ local 8, 8
//@ arg N = 16
//@ arg A[256] = i % 7
//@ arg B[256] = i % 5
//@ arg C[256]
#define TS 8
#define AS(r, c) As[(r) * TS + (c)]

__kernel __attribute__((reqd_work_group_size(TS, TS, 1)))
void sgemm(const int N, const __global float* A, const __global float* B, __global float* C)
{
    __local float As[TS * TS];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int col = get_global_id(0), row = get_global_id(1);
    float acc = 0.0f;
    A += row * N;
    for (int t = 0; t < N; t += TS, A += TS)
    {
        AS(ty, tx) = A[tx]; // fault: race
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (int k = 0; k < TS; ++k)
            acc = mad(AS(ty, k), B[(t + k) * N + col], acc); // fault: race
    }
    C[row * N + col] = acc;
}

//@ variant life_on_one_board
//@ global 16, 16
//@ local 4, 4
//@ arg board[256] = i % 3 == 0
//@ repeat 2
//@ run generation(board, board)
//@ end
static inline uchar alive(__global const uchar *cells, int2 p)
{
    p = (p + 16) & 15;
    return cells[mad24(p.y, 16, p.x)]; // fault: race
}

__kernel void generation(__global const uchar *before, __global uchar *after)
{
    const int2 p = (int2)(get_global_id(0), get_global_id(1));
    int around = 0;
    for (int k = 0; k < 9; k++)
        around += alive(before, p + (int2)(k % 3 - 1, k / 3 - 1));
    after[p.y * 16 + p.x] = around == 3 || (around == 4 && alive(before, p)); // fault: race
}

//@ variant nbody
//@ arg pos[64] = iota
//@ arg vel[64] = ones
__kernel void nbody(__global float4 *pos, __global float4 *vel)
{
    size_t me = get_global_id(0);
    float4 p = pos[me], a = (float4)(0.0f);
    for (size_t j = 0; j < get_global_size(0); j++) {
        float3 d = pos[j].xyz - p.xyz; // fault: race
        a.xyz += d * rsqrt(dot(d, d) + 1.0f);
    }
    vel[me] += a;
    pos[me].xyz += vel[me].xyz * 0.1f; // fault: race
}

// The last round of the down-sweep has no barrier after it.
//@ variant blelloch_down_sweep
//@ arg g_odata[128]
//@ arg temp[32]
__kernel void blelloch_down_sweep(__global uint *g_odata, __local uint *temp)
{
    int thid = get_local_id(0), n = 2 * get_local_size(0), offset = n;
    temp[2 * thid] = temp[2 * thid + 1] = thid;
    for (int d = 1; d < n; d <<= 1) {
        offset >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thid < d) {
            int ai = offset * (2 * thid + 1) - 1, bi = ai + offset;
            uint t = temp[ai];
            temp[ai] = temp[bi];
            temp[bi] += t; // fault: race
        }
    }
    g_odata[get_global_id(0)] = temp[thid | 1]; // fault: race
}

//@ variant brightest_along_z
//@ global 4, 4, 4
//@ local 4, 2, 1
//@ offset 1, 1, 1
//@ arg volume[216] = iota
//@ arg picture[36] = zeros
#define VOXEL(x, y, z) volume[((z) * 6 + (y)) * 6 + (x)]

__kernel void brightest_along_z(__global const short *volume, __global short *picture)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    __global short *pixel = &picture[y * 6 + x];
    if (VOXEL(x, y, z) > *pixel) *pixel = VOXEL(x, y, z); // fault: race
}

//@ variant frontier_queue
//@ arg depth[64] = i % 9
//@ arg next[1] = {size: 0}
//@ arg places[64] = zeros
typedef struct Queue { uint size; uint nodes[64]; } Queue;

uint reserve(__global struct Queue *q) { return q->size++; } // fault: race

__kernel void frontier_queue(__global const int *depth, __global Queue *next, __global uint *places)
{
    const uint node = get_global_id(0);
    if (depth[node] != 4)
        return;
    places[node] = reserve(next);
}

// The flag is cleared for the next round while others still test it.
//@ variant flag_of_a_do_while
//@ arg errors[64] = i + 100
__kernel void flag_of_a_do_while(__global float *errors)
{
    __local int again;
    int rounds = 0, seen = 0;
    do {
        if (get_local_id(0) == 0) again = 0; // fault: race
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((errors[get_global_id(0)] *= 0.5f) > 1.0f) atomic_or(&again, 1);
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (seen += again, ++rounds < 3); // fault: race
    errors[get_global_id(0)] += seen;
}

//@ variant one_case_is_not_atomic
//@ arg kinds[64] = i % 4
//@ arg totals[3] = zeros
enum Kind { SMALL, MEDIUM, LARGE };

__kernel void one_case_is_not_atomic(__global const int *kinds, volatile __global int *totals)
{
    switch ((enum Kind)kinds[get_global_id(0)]) {
        case SMALL:  atomic_inc(totals + SMALL); break;
        case MEDIUM: atomic_add(&totals[MEDIUM], 2); break;
        case LARGE:  totals[LARGE] += 3; break; // fault: race
        default:     return;
    }
}

// The column of factors is overwritten by the launch that needs it.
//@ variant gaussian_elimination
//@ global 8, 8
//@ local 4, 4
//@ arg m[64] = i % 9 == 0 ? 20 : 1 + i % 3
//@ repeat 7 as t
//@ run eliminate(m, t)
//@ end
__kernel void eliminate(__global float *m, int pivot)
{
    __global float (*a)[8] = (__global float (*)[8])m;
    int c = get_global_id(0), r = get_global_id(1);
    if (r <= pivot || c < pivot) return;
    float factor = a[r][pivot] / a[pivot][pivot]; // fault: race
    a[r][c] -= factor * a[pivot][c]; // fault: race
}

//@ variant one_generator_for_a_group
//@ arg states[64] = iota
//@ arg noise[64]
typedef __global ulong *rng_t;

float uniform01(rng_t s)
{
    return ((*s = *s * 6364136223846793005UL + 1) >> 40) * 0x1p-24f; // fault: race
}

__kernel void one_generator_for_a_group(__global ulong *states, __global float *noise)
{
    noise[get_global_id(0)] = uniform01(states + get_group_id(0));
}

// The pitch counts pixels, and is used as if it counted bytes.
//@ variant pitch_in_pixels
//@ global 8, 8
//@ local 4, 4
//@ arg rgb[192] = zeros
//@ arg pitch = 8
__kernel void pitch_in_pixels(__global uchar *rgb, uint pitch)
{
    uint x = get_global_id(0), y = get_global_id(1);
    __global uchar *p = rgb + y * pitch + x * 3, *end = p + 3;
    while (p < end)
        *p++ = convert_uchar_sat(30 * y + x); // fault: race
}
