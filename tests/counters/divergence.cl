// Lanes of one warp that take different ways.
//
// A compiler that unrolls a loop regroups the rounds of lanes whose trip counts differ, so such
// loops are kept rolled here. natural.cl has some as they come.
//@ let rounds = 6
//@ global 1024
//@ local 128
//@ arg in[16K] = i % 17
//@ arg count[1024] = random(0, 9)
//@ arg out[8K] = zeros
//@ scratch out

kernel void trips_by_lane(global const float *in, global float *out) {
    int i = get_global_id(0);
    float sum = 0;
    #pragma unroll 1
    for (int k = 0; k < i % 8; k++) sum += in[k * 1024 + i];
    out[i] = sum;
}

kernel void trips_by_data(global const float *in, global const int *count, global float *out) {
    int i = get_global_id(0), n = count[i];
    float sum = 0;
    #pragma unroll 1
    for (int k = 0; k < n; k++) sum += in[i * 8 + k];
    out[i] = sum;
}

kernel void staggered_start(global const float *in, global float *out, int rounds) {
    int i = get_global_id(0);
    #pragma unroll 1
    for (int k = i % 4; k < rounds; k++) out[k * 1024 + i] = in[k * 1024 + i];
}

kernel void halving(global const float *in, global float *out) {
    int i = get_global_id(0);
    float sum = 0;
    for (int at = i; at > 0; at /= 2) sum += in[at];
    out[i] = sum;
}

kernel void nested_trips(global const float *in, global const int *count, global float *out) {
    int i = get_global_id(0), n = count[i];
    float sum = 0;
    #pragma unroll 1
    for (int a = 0; a < i % 3 + 1; a++) {
        #pragma unroll 1
        for (int b = a; b < n; b++) sum += in[b * 1024 + i];
        out[a * 1024 + i] = sum;
    }
}

kernel void at_least_once(global const float *in, global float *out) {
    int i = get_global_id(0), at = i;
    float sum = 0;
    do {
        sum += in[at];
        at += 1024;
    } while (sum < 20 && at < 16 * 1024);
    out[i] = sum;
}

kernel void loop_break(global const float *in, global float *out, int rounds) {
    int i = get_global_id(0);
    for (int k = 0; k < rounds; k++) {
        float value = in[k * 1024 + i];
        if (value > 12) break;
        out[k * 1024 + i] = value;
    }
}

// A lane that skips a round must not run ahead of the others.
kernel void loop_continue(global const float *in, global float *out, int rounds) {
    int i = get_global_id(0);
    for (int k = 0; k < rounds; k++) {
        if ((i + k) % 3 == 0) continue;
        out[k * 1024 + i] = in[k * 1024 + i];
    }
}

// Each lane loads once, but in a round of its own.
kernel void taking_turns(global const float *in, global float *out, int rounds) {
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < rounds; k++)
        if (i % rounds == k) sum += in[k * 1024 + i];
    out[i] = sum;
}

kernel void early_return(global const float *in, global const int *count, global float *out) {
    int i = get_global_id(0);
    if (i >= 1000) return;
    if (count[i] < 4) return;
    out[i] = in[2 * i];
}

kernel void return_in_loop(global const float *in, global float *out, int rounds) {
    int i = get_global_id(0);
    for (int k = 0; k < rounds; k++) {
        float value = in[k * 1024 + i];
        if (value == 3) return;
        out[k * 1024 + i] = value;
    }
}

kernel void two_arms(global const float *in, global const int *count, global float *out) {
    int i = get_global_id(0);
    float value = 0;
    if (i % 2 == 0) {
        out[1024 + i] = in[i];
        value = in[4 * i];
    } else {
        value = count[i];
    }
    out[i] = value;
}

kernel void arms_by_warp(global const float *in, global const int *count, global float *out) {
    int i = get_global_id(0);
    out[i] = i / 32 % 2 == 0 ? in[3 * i] : count[i];
}

kernel void switch_arms(global const float *in, global const int *count, global float *out) {
    int i = get_global_id(0);
    float value = 0;
    switch (count[i]) {
    case 0:
    case 1: value = in[i]; break;
    case 2: value = 2 * in[8 * i]; break;
    case 3: out[1024 + i] = 1; break;
    case 4: break;
    default: value = count[1023 - i];
    }
    out[i] = value;
}

kernel void short_circuit(global const float *in, global const int *count, global float *out) {
    int i = get_global_id(0);
    if (count[i] > 2 && in[2 * i] > 8) out[i] = 1;
}

static float pair_sum(global const float *in, int at) {
    return in[at] + in[at + 2048];
}

// The two calls are different instructions, although they run the same line.
kernel void helper_in_arms(global const float *in, global float *out) {
    int i = get_global_id(0);
    float value = 0;
    if (i % 4 == 0) value += pair_sum(in, i);
    out[1024 + i] = value;
    if (i % 4 != 0) value += pair_sum(in, 2 * i);
    out[i] = value;
}

static float column_sum(global const float *in, int column, int rows) {
    float sum = 0;
    #pragma unroll 1
    for (int row = 0; row < rows; row++) sum += in[row * 1024 + column];
    return sum;
}

kernel void helper_with_loop(global const float *in, global const int *count, global float *out) {
    int i = get_global_id(0), n = count[i];
    #pragma unroll 1
    for (int k = 0; k < 3; k++)
        if ((i + k) % 2 == 0) out[k * 1024 + i] = column_sum(in, i, n + k);
}

kernel void local_trips(global const float *in, global float *out) {
    local float tile[128];
    int l = get_local_id(0), i = get_global_id(0);
    tile[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    #pragma unroll 1
    for (int k = 0; k < l % 5; k++) sum += tile[(4 * l + k) % 128];
    out[i] = sum;
}
