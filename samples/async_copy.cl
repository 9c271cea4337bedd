// async_work_group_copy: a whole group fetches a block into local memory.
//
// A moving average reads each input WIDTH times, so it is worth keeping
// near. A group needs its own stretch, and WIDTH - 1 elements beyond it.

//@ let n = 32K
//@ define WG = 128
//@ define WIDTH = 16
//@ global n
//@ local WG
//@ arg in[n + WIDTH - 1] = 2 + sin(i / 2000.0) + i * 7 % 16 / 16.0
//@ arg out[n]
//@ expect out = sum(k, WIDTH, in[i + k]) / WIDTH
//@ view in plot
//@ view out plot

#define SPAN (WG + WIDTH - 1)

float average(local const float *window) {
    float sum = 0;
    for (int k = 0; k < WIDTH; k++) sum += window[k];
    return sum / WIDTH;
}

kernel void by_hand(global const float *in, global float *out) {
    local float block[SPAN];
    for (size_t k = get_local_id(0); k < SPAN; k += WG)
        block[k] = in[get_group_id(0) * WG + k];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = average(block + get_local_id(0));
}

// Every work-item makes the same call with the same arguments, and the
// copy happens once. Some devices have a copy engine for it; the others
// run the loop above. Until the wait, the group is free to do other work.
kernel void by_async(global const float *in, global float *out) {
    local float block[SPAN];
    event_t arrived =
        async_work_group_copy(block, in + get_group_id(0) * WG, SPAN, 0);
    wait_group_events(1, &arrived);
    out[get_global_id(0)] = average(block + get_local_id(0));
}

// Things to try
// - Write a third kernel that reads `in` directly. Does the cache do as
//   well? With `define WIDTH = 64`?
// - Remove the wait, save, and press c.
