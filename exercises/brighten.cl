// Exercise: make a picture 40% brighter.
//
// The brightest parts turn dark, and other values are off by one. Fix both
// without an `if`. Hint: see the sample conversions.

//@ let w = 64
//@ let h = 48
//@ global w * h
//@ arg in[h, w] = lane == 3 ? 255 : (col * 4 + row * lane) % 256
//@ arg out[h, w]
//@ expect out = min(round(in[i][lane] * 1.4), 255)
//@ view in image
//@ view out image

kernel void brighten(global const uchar4 *in, global uchar4 *out) {
    size_t i = get_global_id(0);
    float4 brighter = convert_float4(in[i]) * 1.4f;
    out[i] = convert_uchar4(convert_int4(brighter));
}
