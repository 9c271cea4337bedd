// A global id is group id * group size + local id. Groups matter because
// a GPU keeps each on one compute unit, where its work-items can share
// memory and wait for each other. Later exercises build on that.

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
    int carriage = get_group_id(0), seat = get_local_id(0);
    price[get_global_id(0)] = fare[carriage] + extra[seat];
}
