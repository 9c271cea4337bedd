constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void sobel(read_only image2d_t in, write_only image2d_t out) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, p, fabs(read_imagef(in, edge, p + (int2)(1, 0)) - read_imagef(in, edge, p - (int2)(1, 0))));
}
