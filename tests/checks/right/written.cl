// Local memory that is written only in part, or in ways that are easy to overlook.

//@ global 64
//@ local 16
//@ arg in[64] = iota
//@ arg out[64]

//@ variant only_the_filled_part_is_read
//@ expect out = sum(k, 16, (i / 16 * 16 + k) % 3 == 0 ? i / 16 * 16 + k : 0)
kernel void only_the_filled_part_is_read(global const int *in, global int *out) {
    local int queue[16], length;
    int value = in[get_global_id(0)], sum = 0;
    if (get_local_id(0) == 0) length = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (value % 3 == 0) queue[atomic_inc(&length)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < length; k++) sum += queue[k];
    out[get_global_id(0)] = sum;
}

//@ variant struct_with_padding_copied_whole
//@ expect out = in[i ^ 15] + 1
typedef struct { char tag; int value; } Tagged;

kernel void struct_with_padding_copied_whole(global const int *in, global int *out) {
    local Tagged items[16];
    int l = get_local_id(0);
    items[l].tag = 1;
    items[l].value = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    Tagged other = items[15 - l];
    out[get_global_id(0)] = other.tag + other.value;
}

//@ variant three_lanes_written_one_by_one
//@ expect out = 3 * in[i ^ 15]
kernel void three_lanes_written_one_by_one(global const int *in, global int *out) {
    local int3 points[16];
    int l = get_local_id(0), value = in[get_global_id(0)];
    points[l].x = value;
    points[l].yz = (int2)(value);
    barrier(CLK_LOCAL_MEM_FENCE);
    int3 other = points[15 - l];
    out[get_global_id(0)] = other.x + other.y + other.z;
}

//@ variant only_the_written_lanes_are_read
//@ expect out = 2 * in[i ^ 15]
kernel void only_the_written_lanes_are_read(global const int *in, global int *out) {
    local int4 points[16];
    int l = get_local_id(0);
    points[l].even = (int2)(in[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    int2 other = points[15 - l].xz;
    out[get_global_id(0)] = other.x + other.y;
}

//@ variant written_as_bytes_and_read_as_words
//@ expect out = 0x01010101
kernel void written_as_bytes_and_read_as_words(global int *out) {
    local int words[4];
    ((local uchar *)words)[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = words[get_local_id(0) % 4];
}

//@ variant written_by_vstore
//@ expect out = in[i]
kernel void written_by_vstore(global const int *in, global int *out) {
    local int tile[16];
    int l = get_local_id(0);
    if (l < 4) vstore4(vload4(get_group_id(0) * 4 + l, in), l, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[l];
}

//@ variant written_by_a_math_function
//@ expect out = floor(in[i ^ 15] / 4.0)
kernel void written_by_a_math_function(global const int *in, global float *out) {
    local float wholes[16];
    int l = get_local_id(0);
    fract(in[get_global_id(0)] / 4.0f, &wholes[l]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = wholes[15 - l];
}

//@ variant written_by_an_exchange
//@ expect out = in[i ^ 15]
kernel void written_by_an_exchange(global const int *in, global int *out) {
    local int tile[16];
    atomic_xchg(&tile[get_local_id(0)], in[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[15 - get_local_id(0)];
}

//@ variant written_by_a_strided_copy
//@ arg column[16]
//@ expect out = in[i % 16 * 4 + i / 16]
kernel void written_by_a_strided_copy(global const int *in, global int *out, local int *column) {
    event_t copied = async_work_group_strided_copy(column, in + get_group_id(0), 16, 4, 0);
    wait_group_events(1, &copied);
    out[get_global_id(0)] = column[get_local_id(0)];
}

//@ variant fourth_lane_never_used
//@ options -cl-std=CL1.1
//@ expect out = 2 * in[i ^ 15]
kernel void fourth_lane_never_used(global const int *in, global int *out) {
    local int4 points[16];
    int l = get_local_id(0);
    points[l].xyz = (int3)(in[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    int4 other = points[15 - l];
    out[get_global_id(0)] = other.x + other.z;
}
