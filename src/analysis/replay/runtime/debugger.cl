// Logs what the recorded work-items do, and each write that meets a watch. The others run almost unhindered.

// That of a work-item which is not recorded is 0.
enum { CLPLAY_ACCESSES = 1, CLPLAY_PROBES, CLPLAY_EVERYTHING };
// An atomic's read. A watch tells of it too, since the log may have atomics in another order than they ran in.
enum { CLPLAY_FETCH = 3 };

#define CLPLAY_IS_OF_INTEREST(action, address, size) \
    (clplay->is_guarded | clplay->idle | \
     (action != CLPLAY_READ && (address) < clplay->watch_end && (address) + (size) > clplay->watch_start))
#define CLPLAY_BEFORE(site, action, address, shape, start, value) \
    (!CLPLAY_IS_OF_INTEREST(action, address, (shape) >> 8) || \
     clplay_admit(clplay, site, action, address, shape, start, value))
#define CLPLAY_AFTER(site, action, address, value, size) \
    if (CLPLAY_IS_OF_INTEREST(action, address, size)) clplay_note_access(clplay, site, action, value)
#define CLPLAY_BEFORE_PIXEL(site, action, has_sampler, x, y, z, value) \
    clplay_admit_pixel(clplay, site, action, has_sampler, x, y, z, value)
#define CLPLAY_AFTER_PIXEL(site, action, value) clplay_note_access(clplay, site, action, value)
#define CLPLAY_SUB_GROUP_BARRIER(site, fences) CLPLAY_STEP(site)

#define CLPLAY_RECORDS_STEPS (clplay->detail == CLPLAY_EVERYTHING)
#define CLPLAY_STEP(site) ({ if (CLPLAY_RECORDS_STEPS) clplay_note(clplay, site, 0, 0, 0); })
#define CLPLAY_TEST(site, holds) ({ if (CLPLAY_RECORDS_STEPS) clplay_note_test(clplay, site, holds); })
// A copy is noted, so that the variable itself may stay in a register.
#define CLPLAY_SET(site, variable) ({ \
    if (CLPLAY_RECORDS_STEPS) { \
        CLPLAY_VALUE_TYPE(variable) clplay_copy = variable; \
        clplay_note(clplay, site, 0, &clplay_copy, sizeof clplay_copy); \
    } \
})
#define CLPLAY_SET_WHOLE(site, variable) \
    ({ if (CLPLAY_RECORDS_STEPS) clplay_note(clplay, site, 0, (__private const void *)&variable, sizeof variable); })
#define CLPLAY_SET_POINTER(site, address) ({ if (CLPLAY_RECORDS_STEPS) clplay_note_pointer(clplay, site, address); })
#define CLPLAY_NOTE_ARRAY(site, space, array) ({ \
    uchar clplay_bytes[sizeof array < CLPLAY_LONGEST_VALUE ? sizeof array : CLPLAY_LONGEST_VALUE]; \
    for (uint clplay_at = 0; clplay_at < sizeof clplay_bytes; clplay_at++) { \
        clplay_bytes[clplay_at] = ((space const uchar *)&array)[clplay_at]; \
    } \
    clplay_note(clplay, site, 0, clplay_bytes, sizeof clplay_bytes); \
})
#define CLPLAY_RECORDS_PROBES (clplay->detail >= CLPLAY_PROBES && !clplay->idle)

CLPLAY_INLINED void clplay_prepare(CLPLAY_PARAM, __global uint *cells, bool is_recorded) {
    clplay->detail = is_recorded ? clplay->log->detail : 0;
    clplay->is_guarded = is_recorded || clplay->log->guards_all;
    clplay->watch_start = ULONG_MAX;
}

CLPLAY_INLINED void clplay_prepare_slot(CLPLAY_PARAM, uint slot) {
    __global const clplay_array_t *array = clplay->arrays + slot;
    if (!array->watch_end) return;
    clplay->watch_start = min(clplay->watch_start, clplay->base[slot] + array->watch_start);
    clplay->watch_end = max(clplay->watch_end, clplay->base[slot] + array->watch_end);
}

// What goes beyond the share is still counted, so that the host knows how much room a second try needs.
CLPLAY_INLINED bool clplay_takes_item_share(CLPLAY_PARAM, uint length) {
    clplay->used = add_sat(clplay->used, CLPLAY_EVENT_WORDS(length));
    if (clplay->used <= clplay->log->item_share) return true;
    if (clplay->used > clplay->log->most_used) atomic_max(&clplay->log->most_used, clplay->used);
    return false;
}

CLPLAY_CALLED void clplay_note(CLPLAY_PARAM, uint site, uint tag, __private const void *value, uint length) {
    if (clplay->idle || clplay->probes || !clplay_takes_item_share(clplay, length)) return;
    clplay->slot = CLPLAY_NO_SLOT;
    clplay_event(clplay, site, CLPLAY_TAG(tag), value, length);
}

CLPLAY_CALLED void clplay_note_test(CLPLAY_PARAM, uint site, uchar holds) {
    clplay_note(clplay, site, 0, &holds, 1);
}

// Its value is one byte, which says whether it is null.
CLPLAY_CALLED void clplay_note_pointer(CLPLAY_PARAM, uint site, ulong address) {
    uchar is_null = !address;
    if (clplay->idle || clplay->probes || !clplay_takes_item_share(clplay, 1)) return;
    clplay_find(clplay, CLPLAY_GUARD(site), address, 1, 0);
    if (!address && clplay->offset) clplay->slot = CLPLAY_NO_SLOT;
    clplay_event(clplay, site, CLPLAY_PASS, &is_null, 1);
}

CLPLAY_INLINED void clplay_note_bytes(CLPLAY_PARAM, uint site, uint action, __private const void *value, uint length) {
    bool is_watched = action != CLPLAY_READ && clplay->slot != CLPLAY_NO_SLOT &&
                      clplay_is_watched(clplay, clplay->offset, clplay->bytes);
    bool is_recorded = clplay->detail == CLPLAY_ACCESSES || clplay->detail == CLPLAY_EVERYTHING;
    if (is_recorded && clplay_takes_item_share(clplay, length) || is_watched && clplay_takes_watch_share(clplay, length)) {
        clplay_event(clplay, site, action == CLPLAY_FETCH ? CLPLAY_READ : action, value, length);
    }
    if (is_watched && action == CLPLAY_WRITE) {
        atomic_inc(&clplay->log->watched_writes);
        clplay->hits++;
    }
}

// Lanes that do not lie side by side leave an event for each stretch.
CLPLAY_CALLED void clplay_note_access(CLPLAY_PARAM, uint site, uint action, __private const void *value) {
    if (!clplay->log || clplay->probes) return;
    __global const clplay_guard_t *guard = CLPLAY_GUARD(site);
    uint bytes = clplay->bytes, lanes = guard->lanes ? guard->lanes : 1, lane = guard->lanes ? guard->lane_size : bytes;
    long start = clplay->offset;
    for (uint first = 0, end; lanes >> first; first = end + 1) {
        for (end = first; lanes >> end & 1;) end++;
        if (end == first) continue;
        clplay->offset = start + first * lane;
        clplay->bytes = (end - first) * lane;
        uint length = guard->flags & CLPLAY_IS_PIXEL ? 16 : clplay->bytes;
        clplay_note_bytes(clplay, site, action, (__private const uchar *)value + first * lane, length);
    }
    clplay->offset = start;
    clplay->bytes = bytes;
}

CLPLAY_INLINED void clplay_on_stray(CLPLAY_PARAM, uint site, uint action, uint how, __private long *details) {
    if (clplay->detail && clplay_takes_item_share(clplay, 0)) clplay_event(clplay, site, action | CLPLAY_HELD_BACK, 0, 0);
}

CLPLAY_INLINED void clplay_on_admitted(CLPLAY_PARAM, uint site, uint action, __private const uchar *value) {}

CLPLAY_INLINED void clplay_on_arrival(CLPLAY_PARAM, uint site, bool is_divergent) {
    if (clplay->detail) clplay_note(clplay, site, 0, 0, 0);
}

CLPLAY_INLINED void clplay_on_barrier(CLPLAY_PARAM, uint fences) {}
