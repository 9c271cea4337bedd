// Conversions: make a picture 40% brighter.
//
// Vectors change type with convert_TYPE(v). As in C, that drops fractions,
// and an integer that does not fit wraps round. Suffixes change this: _sat
// stops at the type's limits, and _rte rounds to the nearest. Here bright
// parts turn dark, and others are off by one. Fix both without an `if`.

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
    out[i] = convert_uchar4(convert_int4(brighter));
}

//@ hint "200 becomes 280, which a uchar holds as 24. And 2 becomes 2.8, which is cut down to 2."
//@ hint "One conversion, straight from float4 to uchar4, can take both suffixes. _sat comes first."
