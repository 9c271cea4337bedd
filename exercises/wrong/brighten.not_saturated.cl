// Mismatch: values over 255 still wrap round.

kernel void brighten(global const uchar4 *in, global uchar4 *out) {
    size_t i = get_global_id(0);
    float4 brighter = convert_float4(in[i]) * 1.4f;
    out[i] = convert_uchar4(convert_int4_rte(brighter));
}
