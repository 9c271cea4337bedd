// Divergence: send bits as tones, with half the work.
//
// All work-items of a warp run the same instruction. If they disagree at an
// `if`, the warp runs both arms, one after the other, with some of its
// lanes idle in each. These bits are random, so every warp pays for `tone`
// twice: see the lanes column (press 0). Make it pay once.

//@ let n = 500
//@ vary n = 513 to 999 by 2
//@ global round_up(n, 64)
//@ local 64
//@ arg bit[n] = random(0, 2)
//@ arg time[n] = random(0, 1)
//@ arg out[n]
//@ let tone(t, pitch) = sum(k, 8, sin((k + 1) * pitch * t) / (k + 1))
//@ expect out = bit[i] ? tone(time[i], 5) : tone(time[i], 3) / 2
//@ tolerance 1e-3 abs
//@ require instructions <= 450 * n / 32

float tone(float t, float pitch) {
    float sum = 0;
    for (int k = 1; k <= 8; k++) sum += sin(k * pitch * t) / k;
    return sum;
}

kernel void modem(global const int *bit, global const float *time,
                  global float *out, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    if (bit[i])
        out[i] = tone(time[i], 5);
    else
        out[i] = tone(time[i], 3) / 2;
}

//@ hint "The two arms do the same work, on different numbers. A ?: between two calls is still a branch."
//@ hint "Let the bit choose only the numbers: a pitch and a volume. Then call `tone` in one place, outside any `if`."
