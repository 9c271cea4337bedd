// The last 24 work-items have no element, so they must do nothing. Nearly
// every real kernel starts with a guard like this one.

//@ let n = 1000
//@ vary n = 1025 to 1985 by 64
//@ global round_up(n, 64)
//@ local 64
//@ arg squares[n]
//@ expect squares = i * i

kernel void square(global uint *squares, uint n) {
    uint i = get_global_id(0);
    if (i < n) squares[i] = i * i;
}
