// Work-groups: price every seat of a train.
//
// Work-items come in groups, whose size the `local` line sets. Each knows
// its group, get_group_id(0), and its place within it, get_local_id(0).
// Here a group is a carriage and a work-item is a seat. A seat costs the
// `fare` of its carriage plus the `extra` for its place in the carriage.

//@ let carriages = 5
//@ let seats = 48
//@ vary carriages = 6 to 20
//@ global carriages * seats
//@ local seats
//@ arg fare[carriages] = random(100, 900)
//@ arg extra[seats] = random(1, 50)
//@ arg price[carriages, seats]
//@ expect price = fare[row] + extra[col]

kernel void seat_prices(global const int *fare,
                        global const int *extra,
                        global int *price) {
    int carriage = 0, seat = 0;     // Your code: which are mine?
    price[get_global_id(0)] = fare[carriage] + extra[seat];
}

//@ hint "Work-item 50 is in the second carriage, and has its third seat. Its group id is 1, and its local id is 2."
//@ hint "`carriage` is the group id and `seat` is the local id. Both functions take the dimension, which is 0."
