// Over budget or mismatch: tickets come in order only by luck, on a CPU.

kernel void keep_order(global const int *in, global int *out,
                       global int *kept) {
    local int next;
    int me = get_local_id(0), row = get_global_id(1);
    int value = in[row * WG + me];
    if (me == 0) next = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (value > 0) out[row * WG + atomic_inc(&next)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0) kept[row] = next;
}
