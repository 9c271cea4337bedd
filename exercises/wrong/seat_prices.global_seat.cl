// Out of bounds: the global id goes on counting past the first carriage.

kernel void seat_prices(global const int *fare,
                        global const int *extra,
                        global int *price) {
    int carriage = get_group_id(0), seat = get_global_id(0);
    price[get_global_id(0)] = fare[carriage] + extra[seat];
}
