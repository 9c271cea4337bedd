// Other size: 255 is the last index only while n is 256.

kernel void backwards(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = in[255 - i];
}
