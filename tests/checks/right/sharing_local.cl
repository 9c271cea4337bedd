// Local memory that is shared in good order.

//@ global 256
//@ local 64
//@ arg in[256] = iota
//@ arg out[256]

//@ variant tree_reduction
//@ arg out[4]
//@ expect out = sum(k, 64, in[64 * i + k])
kernel void tree_reduction(global const int *in, global int *out) {
    local int sums[64];
    int l = get_local_id(0);
    sums[l] = in[get_global_id(0)];
    for (int s = 32; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < s) sums[l] += sums[l + s];
    }
    if (l == 0) out[get_group_id(0)] = sums[0];
}

//@ variant scan_with_swapped_pointers
//@ expect out = sum(k, i % 64 + 1, in[i - k])
kernel void scan_with_swapped_pointers(global const int *in, global int *out) {
    local int ping[64], pong[64];
    local int *from = ping, *to = pong;
    int l = get_local_id(0);
    from[l] = in[get_global_id(0)];
    for (int d = 1; d < 64; d *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[l] = l >= d ? from[l] + from[l - d] : from[l];
        local int *spare = from;
        from = to;
        to = spare;
    }
    out[get_global_id(0)] = from[l];
}

// One barrier a round is enough with two halves.
//@ variant double_buffered_tiles
//@ expect out = sum(in)
kernel void double_buffered_tiles(global const int *in, global int *out) {
    local int tiles[2][64];
    int l = get_local_id(0), sum = 0;
    for (int t = 0; t < 4; t++) {
        tiles[t % 2][l] = in[t * 64 + l];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 64; k++) sum += tiles[t % 2][k];
    }
    out[get_global_id(0)] = sum;
}

//@ variant own_slots_need_no_barrier
//@ expect out = 4 * in[i] + 6
kernel void own_slots_need_no_barrier(global const int *in, global int *out) {
    local int slots[4 * 64];
    int l = get_local_id(0), sum = 0;
    for (int k = 0; k < 4; k++) slots[k * 64 + l] = in[get_global_id(0)] + k;
    for (int k = 0; k < 4; k++) sum += slots[k * 64 + l];
    out[get_global_id(0)] = sum;
}

//@ variant bitonic_sort
//@ expect out = i / 64 * 64 + 63 - i % 64
#define ORDER(a, b, down) if (((a) < (b)) == (down)) { int kept = (a); (a) = (b); (b) = kept; }

kernel void bitonic_sort(global const int *in, global int *out) {
    local int keys[64];
    int l = get_local_id(0);
    keys[l] = in[get_global_id(0)];
    for (int size = 2; size <= 64; size *= 2)
        for (int step = size / 2; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if ((l ^ step) > l) ORDER(keys[l], keys[l ^ step], (l & size) == 0)
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = keys[l];
}

//@ variant padded_transpose
//@ global 16, 16
//@ local 8, 8
//@ expect out = in[i % 16 * 16 + i / 16]
kernel void padded_transpose(global const int *in, global int *out) {
    local int tile[8][9];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 8, top = get_group_id(1) * 8;
    tile[y][x] = in[(top + y) * 16 + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * 16 + top + x] = tile[x][y];
}

//@ variant flags_in_a_variable
//@ expect out = in[i ^ 1] + in[i ^ 2]
//@ arg spare[256]
kernel void flags_in_a_variable(global const int *in, global int *spare, global int *out) {
    const cl_mem_fence_flags both = CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE;
    local int tile[64];
    int i = get_global_id(0), l = get_local_id(0);
    tile[l] = spare[i] = in[i];
    barrier(both);
    out[i] = tile[l ^ 1] + spare[i ^ 2];
}

//@ variant one_argument_cut_in_two
//@ arg space[128]
//@ expect out = in[i ^ 63] - in[i ^ 1]
kernel void one_argument_cut_in_two(global const int *in, global int *out, local int *space) {
    local int *plus = space, *minus = space + get_local_size(0);
    int l = get_local_id(0);
    plus[l] = in[get_global_id(0)];
    minus[l] = -plus[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = plus[63 - l] + minus[l ^ 1];
}

// More barriers than a byte can count.
//@ variant token_passed_round
//@ expect out = 300
kernel void token_passed_round(global int *out) {
    local int token;
    if (get_local_id(0) == 63) token = 0;
    for (int turn = 0; turn < 300; turn++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == turn % 61) token++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = token;
}

//@ variant copy_in_and_out
//@ expect out = 2 * in[i]
kernel void copy_in_and_out(global const int *in, global int *out) {
    local int tile[64];
    event_t copied = async_work_group_copy(tile, in + get_group_id(0) * 64, 64, 0);
    wait_group_events(1, &copied);
    tile[63 - get_local_id(0)] *= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    copied = async_work_group_copy(out + get_group_id(0) * 64, tile, 64, 0);
    wait_group_events(1, &copied);
}

//@ variant next_tile_copied_meanwhile
//@ expect out = sum(k, 4, in[64 * k + 63 - i % 64])
kernel void next_tile_copied_meanwhile(global const int *in, global int *out) {
    local int tiles[2][64];
    int sum = 0;
    event_t copied = async_work_group_copy(tiles[0], in, 64, 0);
    for (int t = 0; t < 4; t++) {
        wait_group_events(1, &copied);
        if (t < 3) copied = async_work_group_copy(tiles[(t + 1) % 2], in + (t + 1) * 64, 64, 0);
        sum += tiles[t % 2][63 - get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}
