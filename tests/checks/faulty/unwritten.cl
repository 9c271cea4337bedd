// Reads of local memory that no work-item of the group has written.

//@ global 64
//@ local 16
//@ arg in[64] = iota
//@ arg out[64] = zeros

//@ variant tail_of_the_last_group
//@ arg n = 58
kernel void tail_of_the_last_group(global const int *in, global int *out, int n) {
    local int tile[16];
    int i = get_global_id(0), l = get_local_id(0), sum = 0;
    if (i < n) tile[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++)
        sum += tile[k]; // fault: unwritten
    out[i] = sum;
}

//@ variant bins_never_cleared
kernel void bins_never_cleared(global const int *in, global int *out) {
    local int bins[16];
    atomic_inc(&bins[in[get_global_id(0)] % 16]); // fault: unwritten
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bins[get_local_id(0)];
}

//@ variant own_slot_never_cleared
kernel void own_slot_never_cleared(global const int *in, global int *out) {
    local int sums[16];
    int l = get_local_id(0);
    for (int k = l; k < 64; k += 16)
        sums[l] += in[k]; // fault: unwritten
    out[get_global_id(0)] = sums[l];
}

//@ variant corners_of_the_halo
//@ global 8, 8
//@ local 4, 4
kernel void corners_of_the_halo(global const int *in, global int *out) {
    local int tile[6][6];
    int x = get_local_id(0) + 1, y = get_local_id(1) + 1;
    int i = get_global_id(1) * 8 + get_global_id(0);
    tile[y][x] = in[i];
    if (x == 1) tile[y][0] = tile[y][5] = 0;
    if (y == 1) tile[0][x] = tile[5][x] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[y - 1][x - 1] + tile[y][x]; // fault: unwritten
}

// Local memory does not last from one group to the next.
//@ variant set_by_the_first_group_only
kernel void set_by_the_first_group_only(global const int *in, global int *out) {
    local int scale;
    if (get_global_id(0) == 0) scale = in[3];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = scale; // fault: unwritten
}

//@ variant one_lane_left_out
kernel void one_lane_left_out(global const int *in, global int *out) {
    local int4 points[16];
    int l = get_local_id(0);
    points[l].xyz = (int3)(in[l]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = points[15 - l].w; // fault: unwritten
}

//@ variant one_field_left_out
typedef struct { int key, weight; } Entry;

kernel void one_field_left_out(global const int *in, global int *out) {
    local Entry entries[16];
    int l = get_local_id(0);
    entries[l].key = in[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = entries[15 - l].weight; // fault: unwritten
}

//@ variant copy_too_short
//@ arg window[17]
kernel void copy_too_short(global const int *in, global int *out, local int *window) {
    event_t copied = async_work_group_copy(window, in, 16, 0);
    wait_group_events(1, &copied);
    out[get_global_id(0)] = window[get_local_id(0) + 1]; // fault: unwritten
}

// Nor does it last from one launch to the next.
//@ variant kept_from_the_last_launch
//@ run remember(in, out, 0)
//@ run remember(in, out, 1)
kernel void remember(global const int *in, global int *out, int pass) {
    local int kept[16];
    if (pass == 0)
        kept[get_local_id(0)] = in[get_global_id(0)];
    else
        out[get_global_id(0)] = kept[get_local_id(0)]; // fault: unwritten
}
