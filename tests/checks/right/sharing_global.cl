// Work-items that come close to each other in global memory, and never meet.

//@ global 256
//@ local 64
//@ arg in[256] = iota
//@ arg data[256] = iota
//@ arg out[256]

//@ variant neighbouring_bytes
//@ expect out = i
kernel void neighbouring_bytes(global uchar *out) {
    out[get_global_id(0)] = get_global_id(0);
}

//@ variant bytes_of_one_word
//@ arg out[64]
//@ expect out = 0x03020100
kernel void bytes_of_one_word(global int *out) {
    int i = get_global_id(0);
    ((global uchar *)out)[i % 64 * 4 + i / 64] = i / 64;
}

//@ variant fields_of_one_struct
//@ arg pairs[128] = {small: 0, large: 0}
//@ expect pairs.large = i + 128
typedef struct { short small; int large; } Pair;

kernel void fields_of_one_struct(global Pair *pairs) {
    int i = get_global_id(0);
    if (i < 128)
        pairs[i].small = i;
    else
        pairs[i - 128].large = i;
}

//@ variant one_field_read_and_another_written
//@ arg bodies[256] = {position: iota, speed: 0}
//@ expect bodies.speed = (i + 1) % 256
typedef struct { float position, speed; } Body;

kernel void one_field_read_and_another_written(global Body *bodies) {
    global Body *me = bodies + get_global_id(0);
    me->speed = bodies[(get_global_id(0) + 1) % 256].position;
}

// vstore3 writes three elements, where an int3 takes four.
//@ variant packed_triples
//@ arg out[768]
//@ expect out = i / 3
kernel void packed_triples(global int *out) {
    vstore3((int3)(get_global_id(0)), get_global_id(0), out);
}

//@ variant exchange_within_a_group
//@ expect out = 3 * (i ^ 63)
kernel void exchange_within_a_group(global int *data, global int *out) {
    int i = get_global_id(0);
    data[i] *= 3;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = data[i ^ 63];
}

//@ variant red_then_black
//@ global 128
//@ arg data[256] = i % 2 ? i : 0
//@ repeat 4 as t
//@ run relax(data, t % 2)
//@ end
//@ expect data = i
kernel void relax(global int *data, int colour) {
    int i = 2 * get_global_id(0) + colour;
    if (i > 0 && i < 255) data[i] = (data[i - 1] + data[i + 1]) / 2;
}

//@ variant ping_pong
//@ repeat 3
//@ run rotate_left(data, out)
//@ swap data, out
//@ end
//@ expect data = (i + 3) % 256
kernel void rotate_left(global const int *from, global int *to) {
    to[get_global_id(0)] = from[(get_global_id(0) + 1) % 256];
}

//@ variant in_place_through_two_names
//@ run twice(data, data)
//@ expect data = 2 * i
kernel void twice(global const int *from, global int *to) {
    to[get_global_id(0)] = 2 * from[get_global_id(0)];
}

//@ variant scatter_by_a_permutation
//@ global 128K
//@ arg in[128K] = permutation
//@ arg out[128K]
//@ expect out = i
kernel void scatter_by_a_permutation(global const int *in, global int *out) {
    int target = in[get_global_id(0)];
    out[target] = target;
}

//@ variant volume_with_an_offset
//@ global 8, 8, 4
//@ local 4, 2, 2
//@ offset 3, 2, 1
//@ expect data = i + 1
kernel void volume_with_an_offset(global int *data) {
    data[((get_global_id(2) - 1) * 8 + get_global_id(1) - 2) * 8 + get_global_id(0) - 3]++;
}
