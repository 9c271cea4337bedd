// Random numbers in a kernel, and an estimate of pi.
//
// There is no rand(), and a shared state would make work-items queue for
// it. Instead, scramble a counter: number k is hash(k). That needs no
// memory, and gives the same numbers on every device and in any order.

//@ let n = 4K
//@ let darts = 64
//@ let seed = 1
//@ global n
//@ arg first[n]
//@ arg pi[n]
//@ view first histogram
//@ view pi histogram
//@ compare

// Both kernels must round alike, or a dart on the circle could count for
// only one of them.
#pragma OPENCL FP_CONTRACT OFF

// MurmurHash3's last step: each bit in flips about half of the bits out.
// Good for simulation, but no use for secrets.
uint hash(uint x) {
    x = (x ^ x >> 16) * 0x85EBCA6Bu;
    x = (x ^ x >> 13) * 0xC2B2AE35u;
    return x ^ x >> 16;
}

// In [0, 1). A float holds 24 bits; more could round up to 1.
float uniform(uint counter, uint seed) {
    return (hash(hash(counter) + seed) >> 8) * 0x1p-24f;
}

// A quarter circle covers pi / 4 of the unit square. The host can work
// out the very same numbers, so the check is exact.
//@ kernel throw_darts
//@ let fold(x, by) = x ^ x >> by
//@ let stir(x, by, factor) = uint(fold(x, by) * factor)
//@ let hash(x) = fold(stir(stir(x, 16, 0x85EBCA6B), 13, 0xC2B2AE35), 16)
//@ expect first = (hash(uint(hash(i * darts * 2) + seed)) >> 8) * 0x1p-24
kernel void throw_darts(global float *first, global float *pi,
                        uint darts, uint seed) {
    uint i = get_global_id(0), start = i * darts * 2, hits = 0;
    for (uint d = 0; d < darts; d++) {
        float x = uniform(start + 2 * d, seed);
        float y = uniform(start + 2 * d + 1, seed);
        hits += x * x + y * y < 1;
    }
    first[i] = uniform(start, seed);
    pi[i] = 4.0f * hits / darts;
}

// Any order gives the same darts: here the last is thrown first.
kernel void backwards(global float *pi, uint darts, uint seed) {
    uint i = get_global_id(0), counter = (i + 1) * darts * 2, misses = 0;
    for (uint left = darts; left > 0; left--) {
        float y = uniform(--counter, seed), x = uniform(--counter, seed);
        misses += x * x + y * y >= 1;
    }
    pi[i] = 4.0f * (darts - misses) / darts;
}

// Things to try
// - `first` is flat and `pi` is a bell. With `let darts = 256`, how much
//   narrower does the bell get?
// - Make each `hash` x * 1664525. Is the mean still pi? Is it a bell?
// - Pick `seed` with k, and step it with >.
