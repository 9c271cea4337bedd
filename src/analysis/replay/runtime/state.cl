// The log, and what each work-item of a guarded copy keeps for itself. `log.rs` writes the same layout.
// The copy defines CLPLAY_SLOTS before this, and CLPLAY_CHECKS as 1 for the checker.

#ifdef CLPLAY_IS_DRAFT
#define CLPLAY_CALLED static __attribute__((noinline, optnone))
#else
#define CLPLAY_CALLED __attribute__((noinline))
#endif
#ifdef CLPLAY_IS_UNVECTORIZED
#define kernel __attribute__((intel_vec_len_hint(1))) kernel
#define __kernel kernel
#endif
#define CLPLAY_INLINED static inline __attribute__((always_inline))

typedef struct {
    // Where the tables start, in ulongs.
    ulong guards_at, launches_at, arrays_at, items_at, watches_at, tallies_at, events_at;
    ulong watches, detail, guards_all;
    // In uints of events: the share of a recorded work-item, that of all watches, and the whole.
    ulong item_share, watch_share, capacity, events_per_tally;
    // The cells that the shadow holds in this run.
    ulong first_cell, cells;
    // These change all the time, so they have a cache line to themselves.
    uint cursor, most_used, watched_used, watched_writes;
    // So many uints of the watches' first events are only counted.
    uint watch_skip;
    // In a draft: the steps that each work-item may take, and whether any has wanted more.
    uint steps, is_given_up, unused[25];
} clplay_log_t;

// What is known of a site before the run.
typedef struct {
    // The slots that its pointer can lead to, as bits from the first on. The last bit stands for all later ones.
    long first_slot, slots;
    ulong spaces, flags;
    // The lanes of a vector that it picks, as bits. None stands for the whole object.
    ulong lanes, lane_size;
} clplay_guard_t;

enum { CLPLAY_GLOBAL = 1, CLPLAY_CONSTANT = 2, CLPLAY_LOCAL = 4, CLPLAY_PRIVATE = 8 };
enum {
    CLPLAY_MAY_BE_UNLISTED = 1, CLPLAY_IS_RECORD = 2, CLPLAY_IS_PIXEL = 4, CLPLAY_IS_COPY = 8,
    CLPLAY_IS_ATOMIC = 16, CLPLAY_READS = 32
};

typedef struct {
    ulong first_items, items, skips_other_groups;
    // The uints at the start of the shadow that are for votes.
    ulong vote_words;
    ulong group_size[3];
    // No group outside these runs.
    ulong first_group, last_group;
} clplay_launch_t;

// What a slot holds in one launch.
typedef struct {
    ulong id, space, size;
    // How many bytes into it the kernel's parameter points.
    ulong pointer;
    // Around all its watched bytes.
    ulong watch_start, watch_end;
    // In local memory, each group has so many cells. A cell stands for 2^grain bytes.
    ulong first_cell, cells, grain;
    ulong sides[3];
} clplay_array_t;

typedef struct {
    ulong group, start, end;
} clplay_items_t;

#define CLPLAY_ANY_ONE (~0ul)
typedef struct {
    ulong array, first_launch, last_launch, group;
    long start, end;
} clplay_watch_t;

typedef struct {
    uint site_and_length, launch, group, item_and_marks, array, size, offset[2], earlier_hits;
} clplay_event_t;

enum { CLPLAY_PASS, CLPLAY_READ, CLPLAY_WRITE, CLPLAY_HELD_BACK = 4 };
#define CLPLAY_TAG(tag) ((tag) << 3)
#define CLPLAY_NO_ARRAY (~0u)
#define CLPLAY_LONGEST_VALUE 256u
#define CLPLAY_EVENT_WORDS(length) (9 + (min((uint)(length), CLPLAY_LONGEST_VALUE) + 3) / 4)

// Each clock has the count of barriers so far, and the last one that has fenced each kind of memory.
typedef struct {
    uint now, fenced[2];
} clplay_clock_t;

typedef struct {
    // Null in code that is not guarded, such as a block.
    __global clplay_log_t *log;
    __global const clplay_array_t *arrays;
    volatile __global uint *votes;
    uint launch, group, item;
    // What the work-item waits for while it only keeps the others company, or 0.
    // An optimizer that knew it would make several ways into a loop with a barrier, which PoCL cannot compile.
    volatile uint idle;
    uint ballots, has_diverged, strays, steps;
    // Its writes that have met a watch.
    uint hits;
    // The access in hand.
    uint slot, bytes;
    long offset;
#if CLPLAY_CHECKS
    volatile __global uint *cells;
    uint sub_group;
    clplay_clock_t group_clock, sub_group_clock;
#else
    uint is_guarded, detail, probes, used;
    ulong watch_start, watch_end;
#endif
    // A slot of no size holds nothing yet.
    ulong base[CLPLAY_SLOTS], size[CLPLAY_SLOTS];
} clplay_t;

#define CLPLAY_PARAM __private clplay_t *clplay
// Clang gives a compound literal no address space, and no cast but one from a number can add it.
#define CLPLAY_UNGUARDED (__private clplay_t *)(ulong)&(clplay_t){0}
#define CLPLAY_KERNEL_PARAMS \
    __global clplay_log_t *clplay_log, __global uint *clplay_shadow, uint clplay_launch, ulong clplay_caller
#define CLPLAY_KERNEL_UNGUARDED (__global clplay_log_t *)0, (__global uint *)0, 0u, 0ul
#define CLPLAY_KERNEL_CALLED (__global clplay_log_t *)0, (__global uint *)0, 0u, (ulong)clplay

#define CLPLAY_TABLE(type, log, at) ((__global type *)((__global ulong *)(log) + (log)->at))
#define CLPLAY_GUARD(site) (CLPLAY_TABLE(clplay_guard_t, clplay->log, guards_at) + (site))
#define CLPLAY_NO_SLOT (~0u)
#define CLPLAY_SKIPPED (~0u)
// The type of an expression's value, which has neither qualifiers nor an address space.
#define CLPLAY_VALUE_TYPE(expression) __typeof__(((void)0, expression))

// A step is an access, a vote or a round of a loop. `draft.rs` tells why they are counted.
#ifdef CLPLAY_IS_DRAFT
CLPLAY_CALLED void clplay_count_step(CLPLAY_PARAM) {
    if (!clplay->log || ++clplay->steps <= clplay->log->steps) return;
    clplay->log->is_given_up = true;
    clplay->idle = CLPLAY_SKIPPED;
}
#define CLPLAY_COUNT_STEP() clplay_count_step(clplay)
#define CLPLAY_IS_GIVEN_UP clplay->log->is_given_up
#else
#define CLPLAY_COUNT_STEP() (void)0
#define CLPLAY_IS_GIVEN_UP false
#endif

// The checker and the debugger each define these.
CLPLAY_INLINED void clplay_prepare(CLPLAY_PARAM, __global uint *cells, bool is_recorded);
CLPLAY_INLINED void clplay_prepare_slot(CLPLAY_PARAM, uint slot);
// The copy defines this, after the variables outside functions.
void clplay_list_program_variables(CLPLAY_PARAM);

#define CLPLAY_GROUP (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)))
#define CLPLAY_IS_FAR_OFF() (clplay_log && clplay_is_far_off(clplay_log, clplay_launch, CLPLAY_GROUP))
#define CLPLAY_START() \
    clplay_start(clplay, clplay_log, clplay_shadow, clplay_launch, CLPLAY_GROUP, \
                 get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)), \
                 get_local_size(0), get_local_size(1), get_local_size(2))

// A quick way out for most of the groups that are skipped. The first group has to tell its size.
CLPLAY_INLINED bool clplay_is_far_off(__global const clplay_log_t *log, uint number, uint group) {
    __global const clplay_launch_t *launch = CLPLAY_TABLE(clplay_launch_t, log, launches_at) + number;
    return group && (group < launch->first_group || group > launch->last_group);
}

CLPLAY_INLINED bool clplay_finds_group(CLPLAY_PARAM, __global const clplay_items_t *listed, uint count,
                                       __private bool *is_recorded) {
    uint low = 0, high = count;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (listed[middle].group < clplay->group) low = middle + 1;
        else high = middle;
    }
    for (; high < count && listed[high].group == clplay->group; high++) {
        *is_recorded |= listed[high].start <= clplay->item && clplay->item < listed[high].end;
    }
    return high > low;
}

// The bases of the kernel's parameters are already in their slots.
CLPLAY_CALLED void clplay_start(CLPLAY_PARAM, __global clplay_log_t *log, __global uint *shadow, uint number,
                                uint group, uint item, uint width, uint height, uint depth) {
    if (!log) return;
    __global clplay_launch_t *launch = CLPLAY_TABLE(clplay_launch_t, log, launches_at) + number;
    clplay->log = log;
    clplay->arrays = CLPLAY_TABLE(clplay_array_t, log, arrays_at) + number * CLPLAY_SLOTS;
    clplay->launch = number;
    clplay->group = group;
    clplay->item = item;
    if (launch->vote_words) clplay->votes = shadow + 8ul * group;
    if (group == 0 && item == 0) {
        launch->group_size[0] = width;
        launch->group_size[1] = height;
        launch->group_size[2] = depth;
    }
    bool is_recorded = false;
    __global const clplay_items_t *listed = CLPLAY_TABLE(clplay_items_t, log, items_at) + launch->first_items;
    bool is_listed = clplay_finds_group(clplay, listed, launch->items, &is_recorded);
    if (!is_listed && launch->skips_other_groups || CLPLAY_IS_GIVEN_UP) {
        clplay->idle = CLPLAY_SKIPPED;
        return;
    }
    clplay_prepare(clplay, shadow + launch->vote_words, is_recorded);
    for (uint slot = 0; slot < CLPLAY_SLOTS; slot++) {
        clplay->base[slot] -= clplay->arrays[slot].pointer;
        clplay->size[slot] = clplay->arrays[slot].size;
        if (clplay->size[slot]) clplay_prepare_slot(clplay, slot);
    }
}

CLPLAY_INLINED void clplay_list(CLPLAY_PARAM, uint slot, ulong address, ulong size) {
    clplay->base[slot] = address;
    clplay->size[slot] = size;
    if (clplay->log) clplay_prepare_slot(clplay, slot);
}

// Its place is that of the access in hand. The caller has made sure that it has a share of the log left.
CLPLAY_CALLED void clplay_event(CLPLAY_PARAM, uint site, uint marks, __private const void *value, uint length) {
    length = min(length, CLPLAY_LONGEST_VALUE);
    uint words = CLPLAY_EVENT_WORDS(length), at = atomic_add(&clplay->log->cursor, words);
    if (at + words > clplay->log->capacity) return;
    __global clplay_event_t *event = (__global clplay_event_t *)(CLPLAY_TABLE(uint, clplay->log, events_at) + at);
    event->site_and_length = site << 9 | length;
    event->launch = clplay->launch;
    event->group = clplay->group;
    event->item_and_marks = marks << 16 | clplay->item;
    event->array = clplay->slot == CLPLAY_NO_SLOT ? CLPLAY_NO_ARRAY : clplay->arrays[clplay->slot].id;
    event->size = clplay->bytes;
    event->offset[0] = clplay->offset;
    event->offset[1] = clplay->offset >> 32;
    event->earlier_hits = clplay->hits;
    __attribute__((opencl_unroll_hint(1)))
    for (uint byte = 0; byte < length; byte++) {
        ((__global uchar *)(event + 1))[byte] = ((__private const uchar *)value)[byte];
    }
}

CLPLAY_INLINED bool clplay_is_watched(CLPLAY_PARAM, long offset, uint bytes) {
    __global const clplay_watch_t *watch = CLPLAY_TABLE(clplay_watch_t, clplay->log, watches_at);
    for (uint left = clplay->log->watches; left; left--, watch++) {
        if (watch->array == clplay->arrays[clplay->slot].id && offset < watch->end && watch->start < offset + bytes &&
            watch->first_launch <= clplay->launch && clplay->launch <= watch->last_launch &&
            (watch->group == CLPLAY_ANY_ONE || watch->group == clplay->group)) return true;
    }
    return false;
}

CLPLAY_INLINED bool clplay_takes_watch_share(CLPLAY_PARAM, uint length) {
    __global clplay_log_t *log = clplay->log;
    uint words = CLPLAY_EVENT_WORDS(length);
    if (log->watched_used >= 1u << 30) return false;
    uint at = atomic_add(&log->watched_used, words);
    return at >= log->watch_skip && at - log->watch_skip + words <= log->watch_share;
}
