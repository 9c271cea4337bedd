// The sum stays in a register, and is stored once. A compiler cannot do
// this for you: for all it knows, `total` and `rain` overlap, so that each
// store might change a later load.

//@ let n = 150                  // weather stations
//@ let days = 30
//@ vary n = 193 to 399 by 2
//@ vary days = 31 to 40
//@ global round_up(n, 64)
//@ local 64
//@ arg rain[days, n] = random(0, 12)
//@ arg total[n]
//@ expect total = sum(day, days, rain[day, i])
//@ require global_store_bytes <= 8 * n

kernel void rainfall(global const float *rain, global float *total,
                     int n, int days) {
    int i = get_global_id(0);
    if (i >= n) return;
    float sum = 0;
    for (int day = 0; day < days; day++) sum += rain[day * n + i];
    total[i] = sum;
}
