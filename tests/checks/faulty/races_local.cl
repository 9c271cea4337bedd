// Races on local memory. Nothing here strays or diverges.

//@ global 256
//@ local 64
//@ arg in[256] = iota
//@ arg out[256]

//@ variant reverse_without_barrier
kernel void reverse_without_barrier(global const int *in, global int *out) {
    local int tile[64];
    int l = get_local_id(0);
    tile[l] = in[get_global_id(0)]; // fault: race
    out[get_global_id(0)] = tile[63 - l]; // fault: race
}

//@ variant barrier_outside_the_tree
kernel void barrier_outside_the_tree(global const int *in, global int *out) {
    local int sums[64];
    int l = get_local_id(0);
    sums[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 32; s > 0; s /= 2)
        if (l < s) sums[l] += sums[l + s]; // fault: race
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = sums[0];
}

// A CUDA habit: nothing in OpenCL keeps 32 work-items in step.
//@ variant last_warp_in_step
kernel void last_warp_in_step(global const int *in, global int *out) {
    volatile local int sums[64];
    int l = get_local_id(0);
    sums[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 2) sums[l] += sums[l + 2]; // fault: race
    if (l < 1) out[get_group_id(0)] = sums[0] + sums[1]; // fault: race
}

//@ variant scan_in_place
kernel void scan_in_place(global const int *in, global int *out) {
    local int sums[64];
    int l = get_local_id(0);
    sums[l] = in[get_global_id(0)];
    for (int d = 1; d < 64; d *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l >= d) sums[l] += sums[l - d]; // fault: race
    }
    out[get_global_id(0)] = sums[l];
}

// The next tile is loaded while others still read this one.
//@ variant tile_reloaded_too_soon
kernel void tile_reloaded_too_soon(global const int *in, global int *out) {
    local int tile[64];
    int l = get_local_id(0), sum = 0;
    for (int t = 0; t < 4; t++) {
        tile[l] = in[t * 64 + l]; // fault: race
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 64; k++)
            sum += tile[k]; // fault: race
    }
    out[get_global_id(0)] = sum;
}

//@ variant global_fence_for_local_data
kernel void global_fence_for_local_data(global const int *in, global int *out) {
    local int tile[64];
    int l = get_local_id(0);
    tile[l] = in[get_global_id(0)]; // fault: race
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(0)] = tile[(l + 1) % 64]; // fault: race
}

//@ variant fence_for_barrier
kernel void fence_for_barrier(global const int *in, global int *out) {
    local int tile[64];
    int l = get_local_id(0);
    tile[l] = in[get_global_id(0)]; // fault: race
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[l ^ 1]; // fault: race
}

// Right by luck wherever work-item 0 runs first.
//@ variant broadcast_without_barrier
kernel void broadcast_without_barrier(global const int *in, global int *out) {
    local int first;
    if (get_local_id(0) == 0) first = in[get_global_id(0)]; // fault: race
    out[get_global_id(0)] = in[get_global_id(0)] - first; // fault: race
}

//@ variant transpose_without_barrier
//@ global 16, 16
//@ local 8, 8
kernel void transpose_without_barrier(global const int *in, global int *out) {
    local int tile[8][9];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 8, top = get_group_id(1) * 8;
    tile[y][x] = in[(top + y) * 16 + left + x]; // fault: race
    out[(left + y) * 16 + top + x] = tile[x][y]; // fault: race
}

//@ variant one_group_in_the_middle
//@ global 256K
//@ arg in[256K] = iota
//@ arg out[256K]
kernel void one_group_in_the_middle(global const int *in, global int *out) {
    local int tile[64];
    int l = get_local_id(0), value = in[get_global_id(0)];
    tile[l] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (value == 150001) tile[l - 1] = 0; // fault: race
    out[get_global_id(0)] = tile[l]; // fault: race
}

//@ variant sum_into_an_argument
//@ arg total[1]
kernel void sum_into_an_argument(global const int *in, global int *out, local int *total) {
    if (get_local_id(0) == 0) *total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    *total += in[get_global_id(0)]; // fault: race
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = *total;
}

//@ variant barrier_for_a_wait
kernel void barrier_for_a_wait(global const int *in, global int *out) {
    local int tile[64];
    async_work_group_copy(tile, in, 64, 0); // fault: race
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[get_local_id(0)];
}
