// Guards: every result is right, yet the kernel fails.
//
// Groups are all of one size, so 1000 elements in groups of 64 take 1024
// work-items. Nothing stops the spare ones from using memory that is not
// theirs, and a GPU seldom complains. Read the error, and add a guard: an
// `if` that keeps the spare work-items out.

//@ let n = 1000
//@ vary n = 1025 to 1985 by 64
//@ global round_up(n, 64)
//@ local 64
//@ arg squares[n]
//@ expect squares = i * i

kernel void square(global uint *squares, uint n) {
    uint i = get_global_id(0);
    squares[i] = i * i;
}

//@ hint "Which work-items have no element? The kernel is given n, and does not use it yet."
//@ hint "Put the store under an `if`. The last element is squares[n - 1]."
