kernel void digits(global const uchar *digit, global uint *counts) {
    uint seen[10] = {0};
    for (int i = 0; i < 16; i++) seen[digit[get_global_id(0) * 16 + i]]++;
    for (int d = 0; d < 10; d++) atomic_add(counts + d, seen[d]);
}
