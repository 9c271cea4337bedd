kernel void scatter(global const uint *keys, global const uint *offsets, uint shiftCount, local ushort *next, global uint *sorted) {
    size_t me = get_local_id(0), id = get_global_id(0);
    for (int d = 0; d < 16; d++) next[me * 16 + d] = offsets[id * 16 + d];
    for (int i = 0; i < 16; i++) {
        uint key = keys[id * 16 + i];
        sorted[next[me * 16 + (key >> shiftCount & 15)]++] = key;
    }
}
