// Mismatch: 9 / 5 is 1.

kernel void fahrenheit(global const float *celsius, global float *out) {
    int i = get_global_id(0);
    out[i] = 9 / 5 * celsius[i] + 32;
}
