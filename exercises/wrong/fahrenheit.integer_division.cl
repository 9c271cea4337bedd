// Mismatch: 9 / 5 is 1.

// `global` pointers lead to buffers, which all work-items share.
kernel void fahrenheit(global const float *celsius,
                       global float *out) {
    int i = get_global_id(0);
    out[i] = 9 / 5 * celsius[i] + 32;
}
