// In each round the work-items take one unbroken stretch of the array, and
// then all move on by its length. This is known as a grid-stride loop. It
// is right for any n and any range, and its condition is also its guard.

//@ let n = 3000
//@ let workers = 128
//@ vary n = 3001 to 4999 by 2
//@ vary workers = 192 to 448 by 64
//@ global workers
//@ local 64
//@ arg stock[n] = random(0, 500)
//@ arg delivered[n] = random(1, 100)
//@ expect stock = stock[i] + delivered[i]
//@ require global_load_sectors <= 3 * n / 8

kernel void restock(global int *stock,
                    global const int *delivered, int n) {
    int me = get_global_id(0), workers = get_global_size(0);
    for (int i = me; i < n; i += workers) stock[i] += delivered[i];
}
