// Arguments that do not go together.

//@ global 8, 8
//@ local 4, 4
//@ arg out[8, 8]

//@ variant one_buffer_for_two_restricts
//@ arg v[64] = iota
//@ run triple(v, v) // fault: restrict
kernel void triple(global const int *restrict from, global int *restrict to) { // fault: restrict
    int i = get_global_id(1) * 8 + get_global_id(0);
    to[i] = 2 * from[i];
    to[i] += from[i];
}

//@ variant restrict_in_the_last_step
//@ arg a[64] = iota
//@ arg b[64] = ones
//@ arg c[64]
//@ run add(a, b, c)
//@ run add(c, b, c) // fault: restrict
kernel void add(global const int *restrict x, global const int *restrict y, global int *restrict sum) { // fault: restrict
    int i = get_global_id(1) * 8 + get_global_id(0);
    sum[i] = x[i] + y[i];
}

//@ variant image_mirrored_onto_itself
//@ arg picture[8, 8] as rgba32f = iota
//@ run mirror(picture, picture) // fault: image
kernel void mirror(read_only image2d_t from, write_only image2d_t to) { // fault: image
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, (int2)(7 - at.x, at.y))); // fault: image
}

//@ variant linear_constant_on_integers
//@ arg counts[8, 8] as rgba8ui = i % 200
constant sampler_t SMOOTH = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void linear_constant_on_integers(read_only image2d_t counts, global uint *out) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * 8 + x] = read_imageui(counts, SMOOTH, (float2)(x, y)).x; // fault: sampler
}

//@ variant linear_argument_on_integers
//@ arg levels[8, 8] as rgba32i = iota
//@ arg how = sampler(linear) // fault: sampler
int level_at(read_only image2d_t image, sampler_t sampler, float2 at) {
    return read_imagei(image, sampler, at).x; // fault: sampler
}

kernel void linear_argument_on_integers(read_only image2d_t levels, sampler_t how, global int *out) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * 8 + x] = level_at(levels, how, (float2)(x, y));
}

//@ variant restrict_in_brackets
//@ arg v[64] = iota
//@ run negate(v, v) // fault: restrict
kernel void negate(global const int from[restrict], global int to[restrict]) { // fault: restrict
    int i = get_global_id(1) * 8 + get_global_id(0);
    to[i] = -from[i];
}
