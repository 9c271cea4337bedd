// Elements of every width, structs, and casts.
//@ global 1024
//@ local 128
//@ arg in[4K] = i % 17
//@ arg out[4K] = zeros
//@ scratch out
//@ arg bodies[1024] = {x: i % 5, y: i % 7, mass: i % 3}
//@ arg boxes[1024] = {low: i % 5, high: i % 7}

typedef struct { float x, y, mass; } Body;
typedef struct { float4 low, high; } Box;

kernel void chars(global const uchar *in, global uchar *out) {
    int i = get_global_id(0);
    out[i] = in[3 * i];
}

kernel void shorts(global const short *in, global short *out) {
    int i = get_global_id(0);
    out[2 * i] = in[i + 1];
}

kernel void doubles(global const double *in, global double *out) {
    int i = get_global_id(0);
    out[i] = in[2 * i];
}

kernel void longs_shared_by_lanes(global const long *in, global long *out) {
    int i = get_global_id(0);
    out[i] = in[i % 4];
}

kernel void pairs(global const float2 *in, global float2 *out) {
    int i = get_global_id(0);
    out[i] = in[i + 1];
}

kernel void quads(global const float4 *in, global float4 *out) {
    int i = get_global_id(0);
    out[i] = in[i + 1];
}

kernel void quads_shared_by_lanes(global const float4 *in, global float4 *out) {
    int i = get_global_id(0);
    out[2 * i] = in[i % 8];
}

kernel void octets(global const float8 *in, global float8 *out) {
    int i = get_global_id(0);
    out[i] = in[i];
}

kernel void one_lane(global const float4 *in, global float4 *out) {
    int i = get_global_id(0);
    out[i].z = in[i].y;
}

kernel void cast_to_wide(global const float *in, global float *out) {
    int i = get_global_id(0);
    ((global float4 *)out)[i] = *(global const float4 *)(in + 4 * i);
}

kernel void add_in_place(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[2 * i] += in[i];
}

kernel void struct_fields(global const Body *bodies, global float *out) {
    int i = get_global_id(0);
    out[i] = bodies[i].x * bodies[i].mass;
}

kernel void struct_copy(global const Body *bodies, global float *out) {
    int i = get_global_id(0);
    ((global Body *)out)[i] = bodies[i];
}

kernel void aligned_struct_copy(global const Box *boxes, global float4 *out) {
    int i = get_global_id(0);
    ((global Box *)out)[i] = boxes[i];
}

// This has only the alignment of a float, so each lane of the vector is an access of its own.
kernel void vload_vstore_3(global const float *in, global float *out) {
    int i = get_global_id(0);
    vstore3(vload3(i, in + 1), i, out);
}

kernel void local_chars(global const uchar *in, global uchar *out) {
    local uchar tile[1024];
    int l = get_local_id(0), i = get_global_id(0);
    tile[8 * l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[8 * (l / 2)];
}

kernel void local_doubles(global const double *in, global double *out) {
    local double tile[128];
    int l = get_local_id(0), i = get_global_id(0);
    tile[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[l % 16 * 8 + l / 16];
}

kernel void local_structs(global const Body *bodies, global float *out) {
    local Body tile[128];
    int l = get_local_id(0), i = get_global_id(0);
    tile[l] = bodies[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[127 - l].mass;
}
