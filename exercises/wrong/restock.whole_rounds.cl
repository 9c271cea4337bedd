// Mismatch: the elements after the last whole round are left out.

kernel void restock(global int *stock,
                    global const int *delivered, int n) {
    int me = get_global_id(0), workers = get_global_size(0);
    for (int k = 0; k < n / workers; k++)
        stock[k * workers + me] += delivered[k * workers + me];
}
