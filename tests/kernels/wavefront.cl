#define B 16
kernel void align(global int *reference, global int *items, int cols, int penalty, int blk) {
    local int tile[B + 1][B + 1];
    int t = get_local_id(0), base = cols * B * (blk - 1 - (int)get_group_id(0)) + B * get_group_id(0);
    tile[0][t + 1] = items[base + t + 1];
    tile[t + 1][0] = items[base + cols * (t + 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    items[base + cols + t + 1] = max(tile[0][t + 1], tile[t + 1][0]) - penalty + reference[base + cols + t + 1];
}
