kernel void difference(global const float4 *in, global float4 *out) {
    uint i = get_global_id(0);
    out[i] = in[i + 1] - in[i - 1];
}
