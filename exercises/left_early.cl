// Guards and barriers: nobody may leave early.
//
// Each group is one heat of up to 64 runners. The kernel turns each time
// into the gap to the runner ahead; the winner's time stays. A barrier must
// be reached by all work-items of a group or by none, or a GPU may hang.
// In the last group some do not get there. Mend that, and keep the guard.

//@ let n = 150
//@ vary n = 193 to 499 by 2
//@ define WG = 64
//@ global round_up(n, WG)
//@ local WG
//@ arg time[n] = sorted(random(1000, 90000))
//@ expect time = time[i] - (i % WG > 0 ? time[i - 1] : 0)

kernel void gaps(global int *time, int n) {
    local int shared[WG];
    int i = get_global_id(0), me = get_local_id(0);
    if (i >= n) return;
    shared[me] = time[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me > 0) time[i] = shared[me] - shared[me - 1];
}

//@ hint "The spare work-items return, and the others wait for them at the barrier. They must come along, but touch nothing."
//@ hint "Take out the return. Guard the load and the store, each by itself, and leave the barrier outside both."
