// Whole warps: give each warp one kind of work.
//
// Even elements of `out` are the left channel, an organ, and odd ones the
// right, a bell. This time the two arms have nothing in common. But a
// branch is free if a whole warp takes the same arm, and you choose which
// work-item does what. Leave `out` as it is, and share the work out anew.

//@ let n = 500                  // two for each moment in `time`
//@ vary n = 514 to 998 by 4
//@ global round_up(n, 128)
//@ local 128
//@ arg time[n / 2] = random(0, 1)
//@ arg out[n]
//@ let organ(t) = sum(k, 8, sin((k + 1) * t) / (k + 1))
//@ let bell(t) = sum(k, 8, exp(-(k + 1) * t) / (k + 1))
//@ expect out = i % 2 == 0 ? organ(time[i / 2]) : bell(time[i / 2])
//@ tolerance 1e-3 abs
//@ require instructions <= 380 * n / 32

float organ(float t) {
    float sum = 0;
    for (int k = 1; k <= 8; k++) sum += sin(k * t) / k;
    return sum;
}

float bell(float t) {
    float sum = 0;
    for (int k = 1; k <= 8; k++) sum += exp(-k * t) / k;
    return sum;
}

kernel void stereo(global const float *time, global float *out,
                   int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    if (i % 2 == 0)
        out[i] = organ(time[i / 2]);
    else
        out[i] = bell(time[i / 2]);
}

//@ hint "The `if` can stay. Change how a work-item gets its i, so that 32 neighbours all have even ones, or all odd ones."
//@ hint "Let the first n / 2 work-items take elements 0, 2, 4 and so on, and the next n / 2 take 1, 3, 5."
//@ hint "With id = get_global_id(0): if id < n / 2 then i is 2 * id, and else it is 2 * (id - n / 2) + 1. Guard the id, not i."
