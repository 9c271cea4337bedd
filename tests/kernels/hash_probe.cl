kernel void insert(global const uint *keys, global uint *table, uint capacity) {
    uint key = keys[get_global_id(0)], slot = key * 2654435761u % capacity;
    for (;;) {
        uint old = atomic_cmpxchg(&table[slot], 0, key);
        if (old == 0 || old == key) return;
        slot = (slot + 1) % capacity;
    }
}
