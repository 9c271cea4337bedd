// Is this key in a read-only set? Three answers, at three sizes of set.
//
// `scale` repeats the comparison for each m, which shows where the simple
// method stops being good enough.

//@ scale m in 4, 64, 1K
//@ let n = 8K
//@ global n
//@ arg keys[m] = sorted(random(1, 4 * m))
//@ arg queries[n] = random(1, 4 * m)
//@ arg found[n]
//@ compare

// m steps, but all work-items read the same key and none branches.
//@ variant linear
//@ run linear
kernel void linear(global const uint *keys, uint m,
                   global const uint *queries, global int *found) {
    uint query = queries[get_global_id(0)];
    int hit = 0;
    for (uint k = 0; k < m; k++) hit |= keys[k] == query;
    found[get_global_id(0)] = hit;
}

// log2(m) steps, each of which waits for the load before it.
//@ variant binary
//@ run binary
kernel void binary(global const uint *keys, uint m,
                   global const uint *queries, global int *found) {
    uint query = queries[get_global_id(0)], first = 0;
    for (uint left = m; left > 1; left -= left / 2)
        if (keys[first + left / 2] <= query) first += left / 2;
    found[get_global_id(0)] = keys[first] == query;
}

// One or two steps at any size. The table is a flat array in which 0 means
// empty, and a key whose slot is taken moves on to the next. `setup`
// builds it once, outside the timing.
//@ variant hashed
//@ let slots = 4 * m            // a power of two
//@ arg table[slots] = zeros
//@ scratch table
//@ global m
//@ setup insert
//@ global n
//@ run hashed
uint home(uint key, uint slots) { return mul_hi(key * 0x9E3779B1u, slots); }

kernel void insert(global const uint *keys, global uint *table, uint slots) {
    uint key = keys[get_global_id(0)];
    for (uint s = home(key, slots);; s = (s + 1) & (slots - 1)) {
        uint old = atomic_cmpxchg(&table[s], 0, key);
        if (old == 0 || old == key) return;
    }
}

kernel void hashed(global const uint *table, uint slots,
                   global const uint *queries, global int *found) {
    uint query = queries[get_global_id(0)], s = home(query, slots);
    while (table[s] != 0 && table[s] != query) s = (s + 1) & (slots - 1);
    found[get_global_id(0)] = table[s] == query;
}

// Things to try
// - `scale m in 2, 4, 8, 16, 32`: where does the linear scan start to lose?
// - `let slots = 2 * m`: half the memory, for longer searches.
// - Put `keys` in constant memory. Which method gains on a GPU?
