// The first half of the work-items play the organ, and the second half the
// bell. Only the warp at the border runs both. The price is that a warp now
// stores to every other element, which is little beside eight sines.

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
    int id = get_global_id(0), moments = n / 2;
    if (id >= n) return;
    int i = id < moments ? 2 * id : 2 * (id - moments) + 1;
    if (i % 2 == 0)
        out[i] = organ(time[i / 2]);
    else
        out[i] = bell(time[i / 2]);
}
