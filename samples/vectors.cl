// Vector types: swizzles, and loads from arrays of scalars.
//
// Arithmetic on a float4 works on each lane. A comparison gives -1, all
// bits set, in the lanes where it holds, ready for `select`.

//@ let n = 8
//@ global n

// Lanes are .xyzw or .s0123, in any order and on either side of an `=`.
// .lo, .hi, .even and .odd name halves.
//@ kernel swizzle
//@ arg in[n] = iota
//@ arg turned[n]
//@ expect turned = in[i][3 - lane] * (lane % 2 == 0 ? 1 : -1)
kernel void swizzle(global const float4 *in, global float4 *turned) {
    float4 v = in[get_global_id(0)].wzyx;
    v.odd = -v.odd;
    turned[get_global_id(0)] = v;
}

//@ kernel choose
//@ arg in[n] = iota
//@ arg capped[n]
//@ expect capped = min(in[i][lane], 10)
kernel void choose(global const float4 *in, global float4 *capped) {
    float4 v = in[get_global_id(0)];
    capped[get_global_id(0)] = select(v, (float4)(10), v > 10);
}

// A float3 takes the room of four floats, so packed x, y, z triples are no
// array of float3. vload3 reads them, and needs only a float's alignment.
//@ kernel unpack
//@ arg packed[3 * n] = iota
//@ arg points[n]
//@ expect points = packed[3 * i + lane]
kernel void unpack(global const float *packed, global float3 *points) {
    points[get_global_id(0)] = vload3(get_global_id(0), packed);
}

// Things to try
// - Use .xxyy in `swizzle`. Then try to assign to v.xx.
// - In `unpack`, cast `packed` to a float3 pointer and index that. Which
//   point is the first to go wrong?
