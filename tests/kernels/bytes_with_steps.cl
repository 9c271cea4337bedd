kernel void add(global const uchar *src, int src_step, int src_offset, global uchar *dst, int dst_step, int dst_offset, int rows, int cols) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < cols && y < rows)
        *(global float *)(dst + mad24(y, dst_step, x * 4 + dst_offset)) = *(global const int *)(src + mad24(y, src_step, x * 4 + src_offset));
}
