// Registers: add up a month of rain with fewer stores.
//
// This kernel is right, but slow. Buffers lie in global memory, a trip to
// which takes hundreds of cycles. A plain variable lives in a register and
// costs next to nothing. The `require` line is a budget, counted on a model
// of a GPU. Get within it. Press 0 to see what each line costs; the next
// exercise explains the warps and sectors there.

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
    total[i] = 0;
    for (int day = 0; day < days; day++)
        total[i] += rain[day * n + i];
}

//@ hint "How often does a work-item write total[i]? How many of those values does anyone need?"
//@ hint "Add up in a float of the work-item's own, which starts at 0. Store it once, after the loop."
