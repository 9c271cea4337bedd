// Looks for races and unwritten reads in a shadow of the memory that work-items share, and logs each fault.

enum { CLPLAY_DIVERGENCE, CLPLAY_STRAY, CLPLAY_RACE, CLPLAY_UNWRITTEN, CLPLAY_FAULTS, CLPLAY_WITNESS = CLPLAY_FAULTS };

// For one kind of fault at one site. It keeps to the first launch that has any, counted from 1.
typedef struct {
    uint launch, best, highest, events;
} clplay_tally_t;

#define CLPLAY_BEFORE(site, action, address, shape, start, value) \
    clplay_admit(clplay, site, action, address, shape, start, value)
#define CLPLAY_AFTER(site, action, address, value, size)
#define CLPLAY_BEFORE_PIXEL(site, action, has_sampler, x, y, z, value) \
    clplay_admit_pixel(clplay, site, action, has_sampler, x, y, z, value)
#define CLPLAY_AFTER_PIXEL(site, action, value)
#define CLPLAY_SUB_GROUP_BARRIER(site, fences) clplay_tick(&clplay->sub_group_clock, fences)

CLPLAY_INLINED void clplay_prepare(CLPLAY_PARAM, __global uint *cells, bool is_recorded) {
    clplay->cells = cells;
}

CLPLAY_INLINED void clplay_prepare_slot(CLPLAY_PARAM, uint slot) {}

// Only a fault of lower rank than all before it leaves an event, so that each device names the same one.
CLPLAY_CALLED void clplay_fault(CLPLAY_PARAM, uint site, uint fault, uint action, ulong rank, ulong height,
                                __private const void *value, uint length) {
    volatile __global clplay_tally_t *tally =
        CLPLAY_TABLE(clplay_tally_t, clplay->log, tallies_at) + site * CLPLAY_FAULTS + fault;
    if (!tally->launch) tally->launch = clplay->launch + 1;
    if (tally->launch != clplay->launch + 1) return;
    uint high = min(height, (ulong)UINT_MAX), merit = UINT_MAX - min(rank, UINT_MAX - 1ul);
    if (high > tally->highest) atomic_max(&tally->highest, high);
    if (merit <= tally->best || merit <= atomic_max(&tally->best, merit)) return;
    if (atomic_inc(&tally->events) >= clplay->log->events_per_tally) return;
    clplay_event(clplay, site, action | CLPLAY_TAG(fault), value, length);
}

CLPLAY_INLINED ulong clplay_item_rank(CLPLAY_PARAM, uint bits) {
    return min((ulong)clplay->group << 13 | clplay->item, (1ul << bits) - 1);
}

// The one nearest to the array ranks first.
CLPLAY_INLINED void clplay_on_stray(CLPLAY_PARAM, uint site, uint action, uint how, __private long *details) {
    long beyond = how == CLPLAY_OUTSIDE || how == CLPLAY_SUBSCRIPT ? clplay->offset - details[1] : 0;
    ulong distance = clplay->offset < 0 ? -clplay->offset : max(beyond, 0l);
    ulong rank = min(distance, 0x3fful) << 22 | clplay_item_rank(clplay, 22);
    clplay_fault(clplay, site, CLPLAY_STRAY, action | CLPLAY_HELD_BACK, rank, max(beyond, 0l), details, 32);
}

// The highest of the tally ends up as the first such group, above the count of those who came.
CLPLAY_INLINED void clplay_on_arrival(CLPLAY_PARAM, uint site, bool is_divergent) {
    if (!is_divergent) return;
    uint present = atomic_inc(clplay->votes + 4) + 1, group = min(clplay->group, 0x3ffffu);
    clplay->slot = CLPLAY_NO_SLOT;
    clplay_fault(clplay, site, CLPLAY_DIVERGENCE, CLPLAY_PASS, clplay->group, (0x3ffff - group) << 14 | present, 0, 0);
}

CLPLAY_INLINED void clplay_tick(__private clplay_clock_t *clock, uint fences) {
    clock->now++;
    if (fences & CLK_GLOBAL_MEM_FENCE) clock->fenced[0] = clock->now;
    if (fences & CLK_LOCAL_MEM_FENCE) clock->fenced[1] = clock->now;
}

CLPLAY_INLINED void clplay_on_barrier(CLPLAY_PARAM, uint fences) {
    clplay_tick(&clplay->group_clock, fences);
    clplay_tick(&clplay->sub_group_clock, fences);
}

// A cell has four words. The first three tell of the accesses that nothing orders, among groups, among the
// work-items or sub-groups of one, and within a sub-group. Each has the marks of all those accesses, above them
// who has made the first, and above that when. The last word has a hash of the value, and when it was written.
enum {
    CLPLAY_PLAIN_READ = 1, CLPLAY_PLAIN_WRITE = 2, CLPLAY_ATOMIC = 4, CLPLAY_UPDATE = 8,
    CLPLAY_VARIED = 16, CLPLAY_SHARED = 32, CLPLAY_MARKS = 63,
    // Only in what `clplay_join` gives.
    CLPLAY_CHANGED = 64, CLPLAY_TURNED_RACY = 128
};
#define CLPLAY_OWNER_SHIFT 6
#define CLPLAY_TIME_SHIFT 19
// It stands for the whole group in an async copy.
#define CLPLAY_COPIER 0x1fffu

// Writes of one and the same value do no harm.
CLPLAY_INLINED bool clplay_is_racy(uint word) {
    bool spoils_write = word & CLPLAY_PLAIN_WRITE && word & (CLPLAY_PLAIN_READ | CLPLAY_ATOMIC | CLPLAY_VARIED);
    return word & CLPLAY_SHARED && (spoils_write || word & CLPLAY_PLAIN_READ && word & CLPLAY_UPDATE);
}

// Any barrier puts reads behind it, but only one with the right fence does so for writes. `unfenced` counts
// the barriers since the last such one. Groups have no barriers between them, and so their word has no time.
CLPLAY_CALLED uint clplay_join(volatile __global uint *word, uint own, bool has_time, uint unfenced) {
    uint owners = (has_time ? (1u << CLPLAY_TIME_SHIFT) - 1 : UINT_MAX) & ~CLPLAY_MARKS;
    for (uint old = *word;;) {
        uint age = has_time ? ((own >> CLPLAY_TIME_SHIFT) - (old >> CLPLAY_TIME_SHIFT)) & 0x1fff : 0;
        bool is_past = !(old & CLPLAY_MARKS) || age > (old & (CLPLAY_PLAIN_WRITE | CLPLAY_UPDATE) ? unfenced : 0);
        uint joined = is_past ? own : old | (own & CLPLAY_MARKS) | ((old ^ own) & owners ? CLPLAY_SHARED : 0);
        if (joined == old) return old & CLPLAY_SHARED;
        uint found = atomic_cmpxchg(word, old, joined);
        if (found == old) {
            bool has_turned = clplay_is_racy(joined) && !clplay_is_racy(old);
            return (joined & CLPLAY_SHARED) | CLPLAY_CHANGED | (has_turned ? CLPLAY_TURNED_RACY : 0);
        }
        old = found;
    }
}

CLPLAY_INLINED uint clplay_join_in_time(volatile __global uint *word, uint marks, uint owner,
                                        __private const clplay_clock_t *clock, bool is_local) {
    uint own = clock->now << CLPLAY_TIME_SHIFT | owner << CLPLAY_OWNER_SHIFT | marks;
    return clplay_join(word, own, true, clock->now - clock->fenced[is_local]);
}

CLPLAY_INLINED uint clplay_hash(__private const uchar *value, uint length) {
    uint hash = 0;
    __attribute__((opencl_unroll_hint(1)))
    for (uint byte = 0; byte < length; byte++) hash = (rotate(hash, 11u) + value[byte]) * 0x9e3779b1u;
    return hash;
}

// Gives whether the cell had been written. An access that changes a watched cell is a witness: among those
// are the two that race, which the host then picks out.
CLPLAY_INLINED bool clplay_touch(CLPLAY_PARAM, uint site, uint action, uint flags, ulong number, uint hash) {
    volatile __global uint *cell = clplay->cells + 4 * (number - clplay->log->first_cell);
    bool is_local = clplay->arrays[clplay->slot].space == CLPLAY_LOCAL, writes = action == CLPLAY_WRITE;
    uint marks = writes ? CLPLAY_PLAIN_WRITE : CLPLAY_PLAIN_READ;
    if (flags & CLPLAY_IS_ATOMIC) marks = writes ? CLPLAY_ATOMIC | CLPLAY_UPDATE : CLPLAY_ATOMIC;
    uint fenced = clplay->group_clock.fenced[is_local];
    uint value = 1u << 31 | fenced << 19 | hash >> 13, old = cell[3];
    if (writes && old != value && (marks == CLPLAY_PLAIN_WRITE || !old)) old = atomic_xchg(cell + 3, value);
    uint varied = marks == CLPLAY_PLAIN_WRITE && old && (old ^ value) << 13 ? CLPLAY_VARIED : 0;
    uint lately_varied = (old ^ value) >> 19 ? 0 : varied;
    uint joined = is_local ? 0 : clplay_join(cell, clplay->group << CLPLAY_OWNER_SHIFT | marks | varied, false, 0);
    uint item = flags & CLPLAY_IS_COPY ? CLPLAY_COPIER : clplay->item;
    if (!(joined & CLPLAY_SHARED)) {
        uint owner = CLPLAY_HAS_SUB_GROUPS && item != CLPLAY_COPIER ? clplay->sub_group : item;
        joined |= clplay_join_in_time(cell + 1, marks | lately_varied, owner, &clplay->group_clock, is_local);
    }
    if (CLPLAY_HAS_SUB_GROUPS && !(joined & CLPLAY_SHARED)) {
        joined |= clplay_join_in_time(cell + 2, marks | lately_varied, item, &clplay->sub_group_clock, is_local);
    }
    if (joined & CLPLAY_TURNED_RACY) {
        clplay_fault(clplay, site, CLPLAY_RACE, action, number - clplay->log->first_cell, 0, 0, 0);
    }
    // Another work-item may have marked the cell as varied on behalf of this one's value.
    bool adds_value = marks == CLPLAY_PLAIN_WRITE && old != value && joined & CLPLAY_SHARED &&
                      clplay->log->watched_used < clplay->log->watch_share / 4;
    if ((joined & CLPLAY_CHANGED || adds_value) && clplay_is_watched(clplay, clplay->offset, clplay->bytes) &&
        clplay_takes_watch_share(clplay, 32)) {
        uint witness[8] = {
            marks, hash, (joined & CLPLAY_TURNED_RACY) != 0, clplay->sub_group, clplay->group_clock.now, fenced,
            clplay->sub_group_clock.now, clplay->sub_group_clock.fenced[is_local]
        };
        clplay_event(clplay, site, action | CLPLAY_TAG(CLPLAY_WITNESS), witness, 32);
    }
    return old;
}

// Each cell of the access in turn becomes the access in hand.
CLPLAY_CALLED void clplay_shadow(CLPLAY_PARAM, uint site, uint action, __private const uchar *value) {
    __global const clplay_array_t *array = clplay->arrays + clplay->slot;
    __global const clplay_guard_t *guard = CLPLAY_GUARD(site);
    bool is_local = array->space == CLPLAY_LOCAL;
    uint bytes = clplay->bytes, flags = guard->flags, lanes = guard->lanes, cells = 0, unwritten = 0;
    ulong start = clplay->offset, first_unwritten = 0;
    for (uint at = 0; at < bytes; at += clplay->bytes) {
        ulong own = (start + at) >> array->grain;
        ulong number = array->first_cell + (is_local ? clplay->group * array->cells : 0) + own;
        clplay->offset = start + at;
        clplay->bytes = min(((own + 1) << array->grain) - start, (ulong)bytes) - at;
        if (lanes && !(lanes >> at / (uint)guard->lane_size & 1)) continue;
        if (own >= array->cells || number - clplay->log->first_cell >= clplay->log->cells) continue;
        bool has_value = action == CLPLAY_WRITE && !(flags & CLPLAY_IS_ATOMIC);
        uint hash = has_value ? clplay_hash(value + at, flags & CLPLAY_IS_PIXEL ? 16 : clplay->bytes) : 0;
        cells++;
        if (!clplay_touch(clplay, site, action, flags, number, hash) && !unwritten++) first_unwritten = start + at;
    }
    bool reads = action == CLPLAY_READ || flags & CLPLAY_IS_ATOMIC && flags & CLPLAY_READS;
    // A struct has padding, and a struct or a vector has parts that nobody may need.
    if (is_local && reads && unwritten && (unwritten == cells || !(flags & CLPLAY_IS_RECORD))) {
        clplay->offset = first_unwritten;
        clplay_fault(clplay, site, CLPLAY_UNWRITTEN, CLPLAY_READ, clplay_item_rank(clplay, 32), 0, 0, 0);
    }
}

CLPLAY_INLINED void clplay_on_admitted(CLPLAY_PARAM, uint site, uint action, __private const uchar *value) {
    if (clplay->arrays[clplay->slot].cells) clplay_shadow(clplay, site, action, value);
}
