kernel void median(global const float *in, global float *out, int size, int n) {
    float window[9];
    int i = get_global_id(0);
    if (i + size > n) return;
    for (int k = 0; k < size; k++) window[k] = in[i + k];
    for (int k = 1; k < size; k++)
        for (int j = k; j > 0 && window[j - 1] > window[j]; j--) { float t = window[j]; window[j] = window[j - 1]; window[j - 1] = t; }
    out[i] = window[size / 2];
}
