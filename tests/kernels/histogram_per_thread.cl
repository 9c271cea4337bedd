#define BINS 256
kernel void histogram(global const uint *data, local uchar *shared, global uint *result) {
    size_t me = get_local_id(0), size = get_local_size(0);
    for (int i = 0; i < BINS; i++) shared[me * BINS + i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < BINS; i++) shared[me * BINS + data[get_global_id(0) * BINS + i]]++;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < BINS / size; i++) {
        uint total = 0;
        for (int j = 0; j < size; j++) total += shared[j * BINS + i * size + me];
        result[get_group_id(0) * BINS + i * size + me] = total;
    }
}
