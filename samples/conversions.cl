// Conversions: rounding, saturation, and floats stored in 16 bits.
//
// convert_TYPE changes a value's type, and suffixes say how. as_TYPE keeps
// the bits instead. Vectors have no C casts, so they need one of the two.

//@ global 8
//@ arg in = [-300, -1.5, -0.5, 0.5, 1.5, 2.5, 254.7, 300]

// _rtz rounds toward zero, like a C cast; _rte to the nearest, and to even
// on a tie; _rtn down; _rtp up.
//@ kernel rounding
//@ arg toward_zero[8]
//@ arg nearest[8]
//@ arg down[8]
//@ expect toward_zero = [-300, -1, 0, 0, 1, 2, 254, 300]
//@ expect nearest = [-300, -2, 0, 0, 2, 2, 255, 300]
//@ expect down = floor(in[i])
kernel void rounding(global const float *in, global int *toward_zero,
                     global int *nearest, global int *down) {
    size_t i = get_global_id(0);
    toward_zero[i] = convert_int_rtz(in[i]);
    nearest[i] = convert_int_rte(in[i]);
    down[i] = convert_int_rtn(in[i]);
}

// _sat clamps to the type's range. Without it, each device does as it
// likes with a float that does not fit.
//@ kernel saturation
//@ arg pixel[8]
//@ expect pixel = [0, 0, 0, 0, 2, 2, 255, 255]
kernel void saturation(global const float *in, global uchar *pixel) {
    pixel[get_global_id(0)] = convert_uchar_sat_rte(in[get_global_id(0)]);
}

// Every device can store halves, even one that cannot compute with them.
// They halve the memory traffic, and keep about three decimal digits.
//@ kernel half_storage
//@ arg stored[8]
//@ arg back[8]
//@ expect stored = [-300, -1.5, -0.5, 0.5, 1.5, 2.5, 254.75, 300]
//@ expect back = [-300, -1.5, -0.5, 0.5, 1.5, 2.5, 254.75, 300]
kernel void half_storage(global const float *in, global half *stored,
                         global float *back) {
    size_t i = get_global_id(0);
    vstore_half_rte(in[i], i, stored);
    back[i] = vload_half(i, stored);
}

// Things to try
// - Drop the _sat. What becomes of 300, and of -300?
// - Store with vstore_half_rtz. Which value changes?
// - Put 70000 in the list. What does a half make of it?
