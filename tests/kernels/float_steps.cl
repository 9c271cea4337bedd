kernel void area(global float *out, float from, float to, float offset) {
    float sum = 0;
    for (float x = from; x <= to; x += offset) sum += sin(x + get_global_id(0));
    out[get_global_id(0)] = sum;
}
