// Each work-item reads one element and writes one. None needs another's
// result, so a GPU can run thousands of them at once.

//@ let n = 256
//@ vary n = 320 to 1024 by 64
//@ global n
//@ local 64
//@ arg celsius[n] = random(-30, 45)
//@ arg out[n]
//@ expect out = celsius[i] * 1.8 + 32

// `global` pointers lead to buffers, which all work-items share.
kernel void fahrenheit(global const float *celsius,
                       global float *out) {
    int i = get_global_id(0);
    out[i] = celsius[i] * 1.8f + 32;
}
