// The work-items differ in their data, which costs nothing, and no longer
// in their path. So the warp goes through `tone` once, with all its lanes.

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
    float pitch = bit[i] ? 5 : 3, volume = bit[i] ? 1 : 0.5f;
    out[i] = volume * tone(time[i], pitch);
}
