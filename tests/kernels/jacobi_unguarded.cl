kernel void jacobi(global const float *old, global float *next, int pitch) {
    int at = get_global_id(1) * pitch + get_global_id(0);
    next[at] = 0.25f * (old[at - 1] + old[at + 1] + old[at - pitch] + old[at + pitch]);
}
