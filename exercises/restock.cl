// Strided loops: share a long array among few work-items.
//
// There are far fewer work-items here than elements, so each has a loop.
// It takes one long run, as a thread on a CPU should. But a warp makes each
// round of a loop together, and in any one round its work-items are far
// apart. Share out the elements so that each round is coalesced.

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
    int share = (n + workers - 1) / workers;
    for (int i = me * share; i < min((me + 1) * share, n); i++)
        stock[i] += delivered[i];
}

//@ hint "In the first round, work-items 0, 1 and 2 take elements 0, 24 and 48. Which should they take?"
//@ hint "Deal the elements out like cards: one to each work-item, and then round again."
//@ hint "Start at i = me, and go on while i < n. How long is a step, if all the others take one element in between?"
