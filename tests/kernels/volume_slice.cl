kernel void slice(read_only image3d_t volume, sampler_t s, global uint *out, uint imageW, uint imageH, float z) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < imageW && y < imageH) out[y * imageW + x] = read_imagef(volume, s, (float4)(x, y, z, 0)).x * 255;
}
