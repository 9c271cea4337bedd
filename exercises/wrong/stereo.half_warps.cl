// Over budget: runs of 16 still put both kinds of work into every warp.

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
    int id = get_global_id(0);
    int i = id / 32 * 32 + id % 16 * 2 + id / 16 % 2;
    if (i < n) out[i] = i % 2 ? bell(time[i / 2]) : organ(time[i / 2]);
}
