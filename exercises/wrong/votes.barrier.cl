// Race: a barrier between load and store makes all load the same value.

kernel void votes(global const int *vote, global int *count,
                  int n) {
    int i = get_global_id(0);
    int seen = i < n ? count[vote[i]] : 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (i < n) count[vote[i]] = seen + 1;
}
