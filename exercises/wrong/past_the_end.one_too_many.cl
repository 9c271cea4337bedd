// Out of bounds: work-item n has no element either.

kernel void square(global uint *squares, uint n) {
    uint i = get_global_id(0);
    if (i <= n) squares[i] = i * i;
}
