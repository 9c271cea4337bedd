// A blur on an image, read through a sampler.
//
// An image is a buffer that knows its shape and pixel format. A sampler
// says what lies beyond the edge, and whether to blend between pixels,
// which a GPU does in hardware. Pixel (x, y) has its centre at
// (x + 0.5, y + 0.5).

//@ let w = 128
//@ let h = 96
//@ global w, h
//@ arg src[h, w] as rgba8 = lane < 3 && (row ^ col) & 8 << lane ? 15 : 255
//@ arg dst[h, w] as rgba8
//@ view src image
//@ view dst image
//@ compare

// The weights are 1 2 1 in each direction, over 16.
//@ kernel nine_reads
//@ arg sampler = sampler(nearest, clamp_to_edge)
kernel void nine_reads(read_only image2d_t src, sampler_t sampler,
                       write_only image2d_t dst) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += (2 - dx * dx) * (2 - dy * dy)
                 * read_imagef(src, sampler, at + (int2)(dx, dy));
    write_imagef(dst, at, sum / 16);
}

// A linear read at a pixel's corner averages the four pixels that meet
// there. The four corners add up to the very same weights.
//@ kernel four_reads
//@ arg sampler = sampler(linear, clamp_to_edge)
kernel void four_reads(read_only image2d_t src, sampler_t sampler,
                       write_only image2d_t dst) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int dy = 0; dy <= 1; dy++)
        for (int dx = 0; dx <= 1; dx++)
            sum += read_imagef(src, sampler,
                               convert_float2(at + (int2)(dx, dy)));
    write_imagef(dst, at, sum / 4);
}

// Things to try
// - Give `four_reads` a `nearest` sampler, and look at the difference.
// - Use `clamp` for `clamp_to_edge`. What happens to the border?
// - Find edges: write fabs(sum / 16 - the centre pixel) * 4.
