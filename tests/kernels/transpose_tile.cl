kernel void transpose(global float *out, global float *in, local float *block, uint width, uint height, uint blockSize) {
    uint x = get_local_id(0), y = get_local_id(1);
    block[y * blockSize + x] = in[get_global_id(1) * width + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * blockSize + y) * height + get_group_id(1) * blockSize + x] = block[x * blockSize + y];
}
