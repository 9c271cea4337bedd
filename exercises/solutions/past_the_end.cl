// Solution: 1000 is rounded up to 1024 work-items, which is 16 whole
// groups. The last 24 have no element, so they must do nothing.

//@ let n = 1000
//@ global round_up(n, 64)
//@ local 64
//@ arg squares[n]
//@ expect squares = i * i

kernel void square(global uint *squares, uint n) {
    uint i = get_global_id(0);
    if (i < n) squares[i] = i * i;
}
