// Atomics: count the votes for each party.
//
// `x += 1` is a load, an addition and a store. If two work-items do it at
// once, both load the same value, and one vote is lost. A CPU may well get
// it right by luck. atomic_inc(&x) and atomic_add(&x, v) do all three as
// one step, even across groups. Make every vote count.

//@ let n = 1000
//@ let parties = 12
//@ vary n = 1025 to 1999 by 2
//@ vary parties = 13 to 30
//@ global round_up(n, 64)
//@ local 64
//@ arg vote[n] = random(0, parties)
//@ arg count[parties] = zeros
//@ expect count = sum(k, n, vote[k] == i)

kernel void votes(global const int *vote, global int *count,
                  int n) {
    int i = get_global_id(0);
    if (i < n) count[vote[i]] += 1;
}

//@ hint "A barrier cannot help: those who collide run the same line, and may be in different groups."
//@ hint "atomic_inc takes the address of the counter, and stores the new value itself. Do not assign its result."
