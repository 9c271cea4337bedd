// Other size: one work-item loops over 256 elements, whatever n is.

// `global` pointers lead to buffers, which all work-items share.
kernel void fahrenheit(global const float *celsius,
                       global float *out) {
    if (get_global_id(0) > 0) return;
    for (int i = 0; i < 256; i++) out[i] = celsius[i] * 1.8f + 32;
}
