kernel void fft(global const float2 *x, global float2 *y, int p) {
    int i = get_global_id(0), k = i & (p - 1);
    float angle = -M_PI_F * k / p;
    float2 a = x[i], b = x[i + get_global_size(0)];
    b = (float2)(b.x * cos(angle) - b.y * sin(angle), b.x * sin(angle) + b.y * cos(angle));
    y += (i << 1) - k;
    y[0] = a + b;
    y[p] = a - b;
}
