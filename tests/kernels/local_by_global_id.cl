kernel void mirror(global int *d) {
    local int s[64];
    int t = get_global_id(0);
    s[t] = d[t];
    barrier(CLK_LOCAL_MEM_FENCE);
    d[t] = s[63 - t];
}
