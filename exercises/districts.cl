// Local atomics: count in each district, then report.
//
// Atomics on one address take turns, and here a whole country queues at a
// few counters in global memory. They work on local memory too, where they
// are far cheaper and only one group queues. Let each group count its own
// votes, and add its totals to `count`. Local memory does not start at 0.

//@ let n = 1500
//@ vary n = 1537 to 2499 by 2
//@ define PARTIES = 12
//@ define WG = 128
//@ global round_up(n, WG)
//@ local WG
//@ arg vote[n] = random(0, PARTIES)
//@ arg count[PARTIES] = zeros
//@ expect count = sum(k, n, vote[k] == i)
//@ require global_atomics <= 2 * PARTIES * ceil_div(n, WG)
//@ require global_load_bytes <= 8 * n

kernel void districts(global const int *vote, global int *count,
                      int n) {
    int i = get_global_id(0);
    if (i < n) atomic_inc(&count[vote[i]]);
}

//@ hint "Declare `local int tally[PARTIES]`. There are three stages: clear it, count into it, and add it to `count`."
//@ hint "In the first and the last stage, work-item `me` of the group looks after party `me`, if there is one. Barriers stand between the stages."
//@ hint "Counting takes atomic_inc on `tally`. Reporting takes atomic_add on `count`, since other groups report too."
