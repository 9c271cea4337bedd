kernel void reduce(global const float *in, global float *out, uint n, local volatile float *part) {
    uint me = get_local_id(0);
    part[me] = 0;
    for (uint i = get_group_id(0) * get_local_size(0) * 2 + me; i < n; i += get_global_size(0) * 2)
        part[me] += in[i] + in[i + get_local_size(0)];
    for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < s) part[me] += part[me + s];
    }
    if (me == 0) out[get_group_id(0)] = part[0];
}
