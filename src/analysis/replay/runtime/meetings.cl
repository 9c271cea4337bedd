// Keeps a group in step where it has barriers. `copy/lockstep.rs` tells how.

enum { CLPLAY_NOBODY, CLPLAY_ALL, CLPLAY_SOME };

// The checker and the debugger each define these. The first is for the work-items that really come to a meeting.
CLPLAY_INLINED void clplay_on_arrival(CLPLAY_PARAM, uint site, bool is_divergent);
CLPLAY_INLINED void clplay_on_barrier(CLPLAY_PARAM, uint fences);

// Of a group's words, two pairs take turns, since a quick work-item may vote again while a slow one still counts.
CLPLAY_CALLED void clplay_cast(CLPLAY_PARAM, bool is_against) {
    CLPLAY_COUNT_STEP();
    uint ballot = ++clplay->ballots;
    if (clplay->votes) clplay->votes[ballot % 2 * 2 + is_against] = ballot;
}

CLPLAY_CALLED uint clplay_count(CLPLAY_PARAM) {
    if (!clplay->votes) return clplay->idle ? CLPLAY_NOBODY : CLPLAY_ALL;
    volatile __global uint *pair = clplay->votes + clplay->ballots % 2 * 2;
    if (pair[0] != clplay->ballots) return CLPLAY_NOBODY;
    return pair[1] == clplay->ballots ? CLPLAY_SOME : CLPLAY_ALL;
}

// It stands for each barrier of the user's. All work-items of a group come to it, idle or not.
#define CLPLAY_VOTE(is_against) \
    (clplay_cast(clplay, is_against), barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))
#define CLPLAY_IS_ANYONE_ACTIVE() (CLPLAY_VOTE(clplay->idle != 0), clplay_count(clplay) != CLPLAY_NOBODY)

CLPLAY_CALLED int clplay_has_round(CLPLAY_PARAM, int is_over) {
    return !is_over && clplay_count(clplay) != CLPLAY_NOBODY;
}

// A loop of one round or none. PoCL's time to compile doubles with each `if` that has a barrier in it,
// and without the barrier at the round's end it may crash.
#define CLPLAY_IF_ANYONE \
    for (int clplay_is_over = 0; CLPLAY_VOTE(clplay->idle != 0), clplay_has_round(clplay, clplay_is_over); \
         clplay_is_over = 1, barrier(CLK_LOCAL_MEM_FENCE))

// These are calls, as PoCL's compiler may crash where branches like theirs lie between barriers.
CLPLAY_CALLED void clplay_wait_for(CLPLAY_PARAM, uint id) {
    if (!clplay->idle) clplay->idle = id;
}

CLPLAY_CALLED void clplay_wake(CLPLAY_PARAM, uint id) {
    if (clplay->idle == id) clplay->idle = 0;
}

// Those that have waited for the `else` change places with those that have not.
CLPLAY_CALLED void clplay_else(CLPLAY_PARAM, uint id) {
    if (clplay->idle == id) clplay->idle = 0;
    else clplay_wait_for(clplay, id);
}

#define CLPLAY_WAIT_FOR(id) clplay_wait_for(clplay, id)
#define CLPLAY_WAKE(id) clplay_wake(clplay, id)
#define CLPLAY_ELSE(id) clplay_else(clplay, id)

// What follows a group's first divergence is a mere effect of it.
CLPLAY_INLINED void clplay_arrive(CLPLAY_PARAM, uint site, bool is_divergent, bool is_present) {
    if (is_present) clplay_on_arrival(clplay, site, is_divergent && !clplay->has_diverged);
    clplay->has_diverged |= is_divergent;
}

CLPLAY_CALLED void clplay_meet(CLPLAY_PARAM, uint site, bool is_barrier, uint fences) {
    uint present = clplay_count(clplay);
    if (!clplay->log || present == CLPLAY_NOBODY) return;
    clplay_arrive(clplay, site, present == CLPLAY_SOME, !clplay->idle);
    if (is_barrier) clplay_on_barrier(clplay, fences);
}

#define CLPLAY_MEET(site) (CLPLAY_VOTE(clplay->idle != 0), clplay_meet(clplay, site, false, 0))
#define CLPLAY_BARRIER(site, fences) (CLPLAY_VOTE(clplay->idle != 0), clplay_meet(clplay, site, true, fences))

CLPLAY_CALLED int clplay_agree(CLPLAY_PARAM, uint site, bool is_present) {
    if (!clplay->votes) return is_present;
    uint present = clplay_count(clplay);
    if (present != CLPLAY_NOBODY) clplay_arrive(clplay, site, present == CLPLAY_SOME, present == CLPLAY_SOME && is_present);
    return present != CLPLAY_NOBODY;
}

// For the test of a `?:`, `&&` or `||` that decides on a meeting. All go there if any would.
#define CLPLAY_AGREE(site, goes) (CLPLAY_VOTE(clplay->idle || !(goes)), clplay_agree(clplay, site, !clplay->idle && (goes)))
