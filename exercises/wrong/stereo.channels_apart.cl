// Mismatch: the results have moved, along with the work.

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
    if (i < n / 2) out[i] = organ(time[i]);
    else if (i < n) out[i] = bell(time[i - n / 2]);
}
