// A first kernel: convert temperatures.
//
// A kernel is the body of a loop, without the loop. The device runs it once
// for each work-item, in no fixed order, and get_global_id(0) tells each
// which one it is. Leave the //@ lines alone: they start n work-items and
// check the result. Make work-item i convert element i: multiply by 9/5,
// then add 32. Each save is run and judged.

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
    out[i] = celsius[i];    // Your code: convert it.
}

//@ hint "Only the right side of the last line has to change. It is plain C, and needs no loop."
//@ hint "In C, 9 / 5 is 1. Write 1.8f: the f makes it a float, which a GPU works with much faster than a double."
