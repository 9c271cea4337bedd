// What the profile must say of each construct, for one group of two warps.
// A `//=` comment gives figures for its line, worked out from the model's rules.

//@ global 64
//@ local 64
//@ arg in[4096] = iota
//@ arg out[4096] = 0
//@ arg n = 4

#include "helpers.h"

#define TWICE(x) (in[x] + in[(x) + 64])

float later(global const float *from);

kernel void calls(global const float *in, global float *out) {
    int i = get_global_id(0);                   //= executions 64, active_lanes 32
    float sum = at(in, i) + at(in, 2 * i);      //= global_load_requests 0, flops 64
    sum += TWICE(i);                            //= global_load_requests 4, global_load_sectors 16, flops 128
    // Two calls are two requests, though the lanes are on one line.
    if (i % 2)
        sum += later(in + i);                   //= executions 32, active_lanes 16
    else
        sum -= later(in + i);
    out[i] += sum + sizeof later(in);           //= global_load_requests 2, global_store_requests 2
}

float later(global const float *from) {
    return *from;                               //= executions 64, active_lanes 16, global_load_requests 4
}

kernel void loops(global const float *in, global float *out, int n) {
    int i = get_global_id(0);
    float sum = 0;
    #pragma unroll 2
    for (int k = 0; k <= i % n; k++)
        sum += in[k * 64 + i];                  //= executions 160, active_lanes 20, global_load_requests 8
    // Lanes that take their turn in different rounds never share a request.
    __attribute__((opencl_unroll_hint(2)))
    for (int k = 0; k < n; k++) {
        if (k != i % n) continue;
        sum += in[i];                           //= executions 64, active_lanes 8, global_load_sectors 32
    }
    // After a loop, all lanes are together again.
    int k = 0;
    do sum += 1; while (++k < i % 3);
    while (true) {
        if (k++ >= i % 5) break;
    }
    out[i] = sum;                               //= active_lanes 32, global_store_requests 2
}

kernel void jumps(global const float *in, global float *out) {
    int i = get_global_id(0), k = 0;
    float sum = 0;
    switch (i % 4) {
    case 0:
        sum += in[i];                           //= executions 16, active_lanes 8, divergent_branches 2
    case 1:
        sum += in[i + 64];                      //= executions 32, active_lanes 16, global_load_requests 2
        break;
    default:
        sum = 1;                                //= executions 32
    }
again:
    sum += in[i + 64 * k];                      //= executions 192, global_load_requests 6, global_load_sectors 24
    if (++k < 3) goto again;
    sum += i < 8 ? in[i] : 0;                   //= executions 64, global_load_requests 1, global_load_sectors 1
    if (i < 32)
        sum += 1;                               //= executions 32, divergent_branches 0
    else if (i % 2)
        sum += 2;                               //= executions 16, divergent_branches 1
    k = i == 0 ? 5 : i == 1 ? 6 : 7;            //= divergent_branches 0
    k += i == 0 ? 5 : i == 1 ? 6 :
         i == 2 ? 7 : 8;                        //= executions 62
    sum += i < 40 && in[i] > 3;                 //= global_load_requests 2, global_load_sectors 5
    sum += ({ float own = in[i]; own * own; }); //= global_load_requests 2, flops 128
    if (i >= 48) return;
    __asm__ volatile("");
    out[i] = sum;                               //= executions 48, active_lanes 24, global_store_sectors 6
}

typedef struct { float x, y, z; } point;
typedef struct { int tag; float4 colour; } cell;
typedef struct __attribute__((packed)) { char tag; int value; } tight;

kernel void shapes(global const float *in, global float *out) {
    int i = get_global_id(0);
    global const point *points = (global const point *)in;
    global const cell *cells = (global const cell *)in;
    global const float4 *fours = (global const float4 *)in;
    point p = points[i];                        //= global_load_requests 6, global_load_sectors 72, global_load_ideal_sectors 24
    float sum = p.x + (points + i)->y;          //= global_load_requests 2, global_load_sectors 24
    sum += cells[i].colour.hi.x;                //= global_load_sectors 64, global_load_bytes 256
    sum += fours[i].zw.x + fours[i].even.y;     //= global_load_sectors 64, global_load_bytes 512
    sum += ((global const tight *)in)[i].value; //= global_load_bytes 256
    sum += ((global const uchar *)in)[i];       //= global_load_requests 2, global_load_sectors 2
    float8 wide = ((global const float8 *)in)[i]; //= global_load_requests 4, global_load_sectors 128
    sum += i[in] + wide.s7;                     //= global_load_sectors 8
    ((global float4 *)out)[i].yx = sum;         //= global_store_bytes 512, global_store_sectors 32
    out[1024 + i]++;                            //= global_load_requests 2, global_store_requests 2
}

kernel void built_ins(global const float *in, global float *out) {
    local float block[100];
    local int count[2];
    int i = get_global_id(0);
    float4 v = vload4(i, in);                   //= global_load_requests 2, global_load_sectors 32
    v += vload4(i, in + 1);                     //= global_load_requests 8, flops 256
    v.xyz += vload3(i, in);                     //= global_load_requests 6, global_load_bytes 768
    vstore_half4(v, i, (global half *)out);     //= global_store_requests 2, global_store_sectors 16
    v.x = fract(v.y, out + 512 + i);            //= global_store_requests 2, global_store_sectors 8
    if (i < 2) count[i] = 0;
    event_t done = async_work_group_strided_copy(block, in, 100, 2, 0); //= global_load_requests 4, global_load_sectors 25, local_store_passes 4
    wait_group_events(1, &done);
    barrier(CLK_LOCAL_MEM_FENCE);               //= barriers 2
    atomic_inc(&count[i % 2]);                  //= local_atomics 64, local_atomic_collisions 60, local_store_requests 0
    atomic_add((global int *)out + 1024 + i, 1); //= global_atomics 64, global_atomic_collisions 0
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2048 + i] = fma(v.x, block[i], count[1]); //= local_load_requests 4, local_load_passes 4, flops 128
}

constant float weights[4] = {1, 2, 3, 4};
constant float gain = 2;

float pick(const float *own, int at) {
    return own[at];                             //= private_indexed 64, global_load_requests 0
}

//@ kernel spaces
//@ arg shared[64]
kernel void spaces(global float *out, local float *shared, int n) {
    local float total;
    int i = get_global_id(0);
    float own[4];
    for (int k = 0; k < 4; k++)
        own[k] = weights[k] * gain;             //= private_indexed 0, constant_requests 8, constant_passes 8
    float sum = own[i % 4] + pick(own, n - 1);  //= private_indexed 64
    for (int k = 0; k < n; k++)
        sum += own[k];                          //= private_indexed 256
    float4 four = sum;
    sum += four[i % 4] + four[1];               //= private_indexed 64, vector_lanes_stored 256
    sum += shuffle(four, (uint2)(i)).x;         //= private_indexed 0
    sum += weights[i % 4];                      //= constant_requests 2, constant_passes 8
    shared[i % 32 * 2 + i / 32] = sum;          //= local_store_requests 2, local_store_passes 4
    if (i == 0) total = 1;                      //= local_store_requests 1
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[i] + total;                 //= local_load_requests 4, local_load_passes 4
}

kernel void inner(global float *out) {
    out[get_global_id(0)] = 1;                  //= executions 64, global_store_sectors 8
}

kernel void outer(global float *out) {
    #pragma OPENCL FP_CONTRACT OFF
    inner(out + 64);
}

//@ kernel late_return
//@ global 256
kernel void late_return(global float *out) {
    local float tile[64];
    int id = get_local_id(0), group = get_group_id(0);
    if (group >= 3) return;
    tile[id] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id >= 32) return;
    out[group] = tile[5];                       //= executions 96, global_store_requests 3
}
