// _sat stops at 255 where a plain conversion may wrap, and _rte rounds to
// the nearest where the default rounds toward zero.

//@ let w = 64
//@ let h = 48
//@ vary h = 8 to 40
//@ global w * h
//@ local 64
//@ arg grain[h, w] = random(0, 8)
//@ arg in[h, w] = lane == 3 ? 255 : (col * 4 + row * lane + grain[i]) % 256
//@ arg out[h, w]
//@ expect out = min(round(in[i][lane] * 1.4), 255)
//@ view in image
//@ view out image

kernel void brighten(global const uchar4 *in, global uchar4 *out) {
    size_t i = get_global_id(0);
    float4 brighter = convert_float4(in[i]) * 1.4f;
    out[i] = convert_uchar4_sat_rte(brighter);
}
