// Mismatch: the low tone should be half as loud.

float tone(float t, float pitch) {
    float sum = 0;
    for (int k = 1; k <= 8; k++) sum += sin(k * pitch * t) / k;
    return sum;
}

kernel void modem(global const int *bit, global const float *time,
                  global float *out, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    out[i] = tone(time[i], bit[i] ? 5 : 3);
}
