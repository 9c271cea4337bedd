inline float at(global const float *from, int i) {
    return from[i];                             //= executions 128, global_load_requests 4, global_load_sectors 24
}
