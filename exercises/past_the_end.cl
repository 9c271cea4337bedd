// Exercise: every result is right, and yet the kernel fails.
//
// Read the error, and fix the kernel. Leave the //@ lines as they are.
// Hint: how many work-items are there? See the sample vector_add.

//@ let n = 1000
//@ global round_up(n, 64)
//@ local 64
//@ arg squares[n]
//@ expect squares = i * i

kernel void square(global uint *squares, uint n) {
    uint i = get_global_id(0);
    squares[i] = i * i;
}
