// Mismatch: a group has a run of ids, and not every fifth.

kernel void seat_prices(global const int *fare,
                        global const int *extra,
                        global int *price) {
    int i = get_global_id(0), carriages = get_num_groups(0);
    price[i] = fare[i % carriages] + extra[i / carriages];
}
