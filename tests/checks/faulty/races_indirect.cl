// Races on parts of elements, and through helpers, macros and built-in functions.
// Nothing here strays or diverges.

//@ global 64
//@ local 16
//@ arg in[256] = iota
//@ arg out[256] = zeros

//@ variant bits_of_one_byte
kernel void bits_of_one_byte(global uchar *out) {
    int i = get_global_id(0);
    out[i / 8] |= 1 << (i % 8); // fault: race
}

//@ variant byte_inside_a_word
kernel void byte_inside_a_word(global int *out) {
    int i = get_global_id(0);
    if (i == 3) out[5] = 0x01020304; // fault: race
    if (i == 40) ((global uchar *)out)[22] = 9; // fault: race
}

//@ variant lane_and_whole_vector
kernel void lane_and_whole_vector(global int4 *out) {
    int i = get_global_id(0);
    if (i % 2 == 0)
        out[i / 2] = (int4)(i); // fault: race
    else
        out[i / 2].z = i; // fault: race
}

//@ variant field_of_a_neighbour
//@ arg bodies[64] = {position: iota, speed: 1}
typedef struct { float position, speed; } Body;

kernel void field_of_a_neighbour(global Body *bodies) {
    int i = get_global_id(0);
    float gap = bodies[(i + 1) % 64].position; // fault: race
    bodies[i].speed = gap;
    bodies[i].position += 0.5f; // fault: race
}

//@ variant struct_copied_while_written
//@ arg cells[64] = {age: iota, food: 1}
typedef struct { int age, food; } Cell;

kernel void struct_copied_while_written(global Cell *cells, global int *out) {
    int i = get_global_id(0);
    Cell other = cells[63 - i]; // fault: race
    cells[i].food = other.age + 2; // fault: race
    out[i] = other.food;
}

//@ variant through_helpers
void put(local int *slot, int value) {
    *slot = value; // fault: race
}

int take(local const int *from, int at) {
    return from[at]; // fault: race
}

kernel void through_helpers(global const int *in, global int *out) {
    local int ring[16];
    int l = get_local_id(0);
    put(ring + l, in[l]);
    out[get_global_id(0)] = take(ring, (l + 15) % 16);
}

//@ variant through_a_macro
#define ORDER(a, b) if ((a) < (b)) { int kept = (a); (a) = (b); (b) = kept; }

kernel void through_a_macro(global const int *in, global int *out) {
    local int keys[16];
    int l = get_local_id(0);
    keys[l] = in[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 15) ORDER(keys[l], keys[l + 1]) // fault: race
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = keys[l];
}

//@ variant vstores_that_overlap
kernel void vstores_that_overlap(global int *out) {
    int i = get_global_id(0);
    vstore4((int4)(i), 0, out + 3 * i); // fault: race
}

//@ variant vload_over_a_neighbour
kernel void vload_over_a_neighbour(global int *out) {
    int i = get_global_id(0);
    int2 pair = vload2(0, out + i); // fault: race
    out[i] = pair.x + pair.y + 1; // fault: race
}

//@ variant copy_read_before_the_wait
kernel void copy_read_before_the_wait(global const int *in, global int *out) {
    local int tile[16];
    event_t copied = async_work_group_copy(tile, in + get_group_id(0) * 16, 16, 0); // fault: race
    out[get_global_id(0)] = tile[15 - get_local_id(0)]; // fault: race
    wait_group_events(1, &copied);
}

// The copy does not wait for the writes to its source.
//@ variant copy_out_without_barrier
kernel void copy_out_without_barrier(global const int *in, global int *out) {
    local int tile[16];
    tile[15 - get_local_id(0)] = in[get_global_id(0)]; // fault: race
    event_t copied = async_work_group_copy(out + get_group_id(0) * 16, tile, 16, 0); // fault: race
    wait_group_events(1, &copied);
}
