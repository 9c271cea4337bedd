#define N 256
kernel void reverse(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[N - 1 - i] = in[i];
}
