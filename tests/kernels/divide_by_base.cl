kernel void digits(global const uint *in, global uint *out, uint base) {
    uint n = 0;
    for (uint v = in[get_global_id(0)]; v; v /= base) n++;
    out[get_global_id(0)] = n;
}
