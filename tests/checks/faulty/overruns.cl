// Accesses outside local and private arrays.

//@ global 64
//@ local 16
//@ arg in[64] = iota
//@ arg out[64]

//@ variant right_neighbour
kernel void right_neighbour(global const int *in, global int *out) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[l + 1] - tile[l]; // fault: bounds tile[16]
}

//@ variant left_neighbour
kernel void left_neighbour(global const int *in, global int *out) {
    local int before[16], tile[16];
    int l = get_local_id(0);
    before[l] = tile[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = before[l] + tile[l - 1]; // fault: bounds tile[-1]
}

//@ variant indexed_by_global_id
kernel void indexed_by_global_id(global const int *in, global int *out) {
    local int tile[16];
    int i = get_global_id(0);
    tile[i] = in[i]; // fault: bounds tile
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = i < 16 ? tile[15 - i] : 0;
}

//@ variant argument_without_room_for_the_halo
//@ arg window[16]
kernel void argument_without_room_for_the_halo(global const int *in, global int *out, local int *window) {
    int i = get_global_id(0), l = get_local_id(0);
    window[l] = in[i];
    if (l == 15) window[16] = in[min(i + 1, 63)]; // fault: bounds window[16]
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = window[15 - l];
}

// The address is inside the array, in the next row.
//@ variant inner_dimension
kernel void inner_dimension(global const int *in, global int *out) {
    local int tile[4][4];
    int x = get_local_id(0) % 4, y = get_local_id(0) / 4;
    tile[y][x] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = y < 3 ? tile[y][x + 1] : 0; // fault: bounds tile
}

//@ variant private_loop_one_too_far
kernel void private_loop_one_too_far(global const int *in, global int *out) {
    int taps[4];
    for (int k = 0; k <= 4; k++)
        taps[k] = in[k]; // fault: bounds taps[4]
    out[get_global_id(0)] = taps[get_global_id(0) % 4];
}

//@ variant private_stack_overflows
kernel void private_stack_overflows(global const int *in, global int *out) {
    int digits[5], top = 0;
    for (int rest = in[get_global_id(0)]; rest > 0; rest /= 2)
        digits[top++] = rest % 2; // fault: bounds digits[5]
    out[get_global_id(0)] = top > 0 ? digits[0] : 0;
}

//@ variant private_array_in_a_helper
int sum_of(const int *values, int count) {
    int sum = 0;
    while (count--)
        sum += *values++; // fault: bounds
    return sum;
}

kernel void private_array_in_a_helper(global const int *in, global int *out) {
    int three[3] = {in[0], in[1], in[2]};
    out[get_global_id(0)] = sum_of(three, 4);
}

//@ variant local_row_by_pointer
kernel void local_row_by_pointer(global const int *in, global int *out) {
    local int tile[16], after[16];
    int l = get_local_id(0);
    tile[l] = after[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    local int *row = tile + l / 4 * 4;
    out[get_global_id(0)] = after[l] + row[4]; // fault: bounds tile[16]
}

// The address is inside the struct, in the next field.
//@ variant array_inside_a_struct
typedef struct { int items[4]; int count; } Bag;

kernel void array_inside_a_struct(global const int *in, global int *out) {
    Bag bag = {{0, 0, 0, 0}, 0};
    bag.items[in[get_global_id(0)] % 5] = 7; // fault: bounds
    out[get_global_id(0)] = bag.count;
}

//@ variant vload_at_the_end_of_a_tile
kernel void vload_at_the_end_of_a_tile(global const int *in, global int *out) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int4 four = vload4(0, tile + min(l, 13)); // fault: bounds tile
    out[get_global_id(0)] = four.x + four.w;
}

//@ variant atomic_on_a_bin_too_many
kernel void atomic_on_a_bin_too_many(global const int *in, global int *out) {
    local int bins[16];
    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[in[get_global_id(0)] % 17]); // fault: bounds bins[16]
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bins[get_local_id(0)];
}

//@ variant atomic_in_the_next_row
kernel void atomic_in_the_next_row(global const int *in) {
    local int bins[2][8];
    int l = get_local_id(0);
    bins[l / 8][l % 8] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[0][in[l] % 9]); // fault: bounds bins[0][8]
}

//@ variant fifth_lane
kernel void fifth_lane(global const int *in, global int *out) {
    int4 four = vload4(0, in);
    out[get_global_id(0)] = four[get_local_id(0) % 5]; // fault: bounds four[4]
}
