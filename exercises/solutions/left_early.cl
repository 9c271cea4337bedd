// The guard is on the accesses, and no longer on the work-item. Spare ones
// do nothing but keep the others company at the barrier.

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
    if (i < n) shared[me] = time[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n && me > 0) time[i] = shared[me] - shared[me - 1];
}
