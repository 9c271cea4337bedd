// Arguments that look as if they did not go together.

//@ global 8, 8
//@ local 4, 4
//@ arg out[8, 8]

// `restrict` only forbids a second name for what is written.
//@ variant one_input_for_two_restricts
//@ arg v[64] = iota
//@ run add(v, v, out)
//@ expect out = 2 * i
kernel void add(global const int *restrict x, global const int *restrict y, global int *restrict sum) {
    int i = get_global_id(1) * 8 + get_global_id(0);
    sum[i] = x[i] + y[i];
}

//@ variant restricts_that_swap
//@ arg w[8, 8] = iota
//@ repeat 2
//@ run add(w, w, out)
//@ swap w, out
//@ end
//@ expect w = 4 * i

//@ variant image_written_then_read
//@ arg first[8, 8] as rgba32f = iota
//@ arg second[8, 8] as rgba32f
//@ run mirror(first, second)
//@ run mirror(second, first)
//@ expect second = first[row, 7 - col]
kernel void mirror(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, (int2)(7 - at.x, at.y)));
}

// The bytes of `shades` are read as floats, which may be interpolated.
//@ variant each_image_with_its_sampler
//@ arg shades[8, 8] as rgba8 = 255
//@ arg counts[8, 8] as rgba8ui = 3
//@ expect out = 4
constant sampler_t SMOOTH = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t SHARP = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void each_image_with_its_sampler(read_only image2d_t shades, read_only image2d_t counts, global float *out) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * 8 + x] = read_imagef(shades, SMOOTH, (float2)(x, y)).x + read_imageui(counts, SHARP, (int2)(x, y)).x;
}

//@ variant sampler_clamps_outside_the_image
//@ arg levels[8, 8] as rgba32i = 5
//@ arg how = sampler(nearest, clamp_to_edge)
//@ expect out = 5
kernel void sampler_clamps_outside_the_image(read_only image2d_t levels, sampler_t how, global int *out) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * 8 + x] = read_imagei(levels, how, (int2)(x - 3, y + 3)).x;
}
