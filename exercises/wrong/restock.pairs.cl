// Over budget: with runs of two, each load uses half of every sector.

kernel void restock(global int *stock,
                    global const int *delivered, int n) {
    int me = get_global_id(0), workers = get_global_size(0);
    for (int first = 2 * me; first < n; first += 2 * workers)
        for (int i = first; i < min(first + 2, n); i++)
            stock[i] += delivered[i];
}
