// Over budget: there is no branch, but now everyone works out both tones.

float tone(float t, float pitch) {
    float sum = 0;
    for (int k = 1; k <= 8; k++) sum += sin(k * pitch * t) / k;
    return sum;
}

kernel void modem(global const int *bit, global const float *time,
                  global float *out, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float high = tone(time[i], 5), low = tone(time[i], 3) / 2;
    out[i] = bit[i] ? high : low;
}
