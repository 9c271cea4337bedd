// What an instrumented kernel calls. `log.rs` lays the log out, and fills in all but the counts and events.

// A call that no optimizer removes or copies, so the paths before it stay joined. PoCL 5 aborts on an empty `asm`.
#if CLPLAY_KEEPS_JOINS
__attribute__((noinline, optnone, convergent)) void clplay_join(void) {}
#define CLPLAY_JOIN clplay_join()
#else
#define CLPLAY_JOIN
#endif

typedef struct {
    uint sites, capacity;
    uint launches_at, thresholds_at, groups_at, counts_at, events_at;
    // Every event moves the cursor, so it has a cache line to itself.
    uint before[25], cursor, after[31];
} clplay_log_t;

typedef struct {
    uint first_group, groups, group_size[3];
} clplay_launch_t;

typedef struct {
    uint site, row, path, shape;
    ulong address;
} clplay_event_t;

// Each function takes these first. A row is 0 for an untraced work-item. For a traced one, it holds its
// group's position in the sample, counted from 1, above the bits of its own position in the group.
// The path is a hash of the calls and loop rounds that have led here.
#define CLPLAY_PARAMS __global clplay_log_t *clplay_log, uint clplay_row, uint clplay_path
#define CLPLAY_ITEM_BITS 14
#define CLPLAY_UNTRACED (__global clplay_log_t *)0, 0u, 0u
#define CLPLAY_PART(log, at) ((__global uint *)(log) + (log)->at)

#define CLPLAY_ENTER(path, salt) ((((path) ^ (path) >> 15) + (salt)) * 0x2c1b3c6du)
// Steps of the golden ratio spread the rounds that fall under a threshold evenly over a loop.
#define CLPLAY_NEXT_ROUND(path) ((path) += 0x9e3779b9u)

#define CLPLAY_SHAPE(size, alignment) ((uint)(size) << 8 | ((alignment) < 16 ? (uint)(alignment) : 16u))
#define CLPLAY_NOTE(path, site, address, shape) \
    ({ if (clplay_row) clplay_record(clplay_log, clplay_row, path, site, address, shape); CLPLAY_JOIN; })
#define CLPLAY_PASS(path, site) CLPLAY_NOTE(path, site, 0, 0)
#define CLPLAY_ARRAY(site, address, size) \
    clplay_record(clplay_log, clplay_item() ? 0 : clplay_row, 0, site, address, CLPLAY_SHAPE(size, 0))
#define CLPLAY_COPY(path, site, address, size, stride, count) \
    clplay_copy(clplay_log, clplay_row, path, site, address, size, stride, count, clplay_item(), clplay_items())

// The host passes the number of the launch in place of a row, with this bit set.
#define CLPLAY_FROM_HOST 0x80000000u
#define CLPLAY_START() \
    clplay_row = clplay_first_row(clplay_log, clplay_row & ~CLPLAY_FROM_HOST, clplay_group(), \
                                  get_local_size(0), get_local_size(1), get_local_size(2)); \
    clplay_path = CLPLAY_ENTER(CLPLAY_ENTER(clplay_row + clplay_item() / 64 * 64, 1u), 1u); \
    clplay_row += clplay_row ? clplay_item() : 0

#define clplay_item() \
    ((uint)(get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))))
#define clplay_items() ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define clplay_group() \
    ((uint)(get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2))))

// Of the group, or 0 if it is not among those that the host has listed in order.
__attribute__((noinline)) uint clplay_first_row(__global clplay_log_t *log, uint number, uint group,
                                                uint width, uint height, uint depth) {
    __global clplay_launch_t *launch = (__global clplay_launch_t *)CLPLAY_PART(log, launches_at) + number;
    if (group == 0) {
        launch->group_size[0] = width;
        launch->group_size[1] = height;
        launch->group_size[2] = depth;
    }
    __global uint *listed = CLPLAY_PART(log, groups_at) + launch->first_group;
    uint low = 0, high = launch->groups;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (listed[middle] == group) return (launch->first_group + middle + 1) << CLPLAY_ITEM_BITS;
        if (listed[middle] < group) low = middle + 1;
        else high = middle;
    }
    return 0;
}

// Every visit is counted. The lanes of one request share their path, so all or none of them leave an event.
__attribute__((noinline)) void clplay_record(__global clplay_log_t *log, uint row, uint path, uint site,
                                             ulong address, uint shape) {
    if (!row) return;
    __global uint *count = CLPLAY_PART(log, counts_at) + 2 * (((row >> CLPLAY_ITEM_BITS) - 1) * log->sites + site);
    if (atomic_inc(count) == UINT_MAX) atomic_inc(count + 1);
    if (path > CLPLAY_PART(log, thresholds_at)[site] || log->cursor >= log->capacity) return;
    uint at = atomic_inc(&log->cursor);
    if (at >= log->capacity) return;
    __global clplay_event_t *event = (__global clplay_event_t *)CLPLAY_PART(log, events_at) + at;
    event->site = site;
    event->row = row;
    event->path = path;
    event->shape = shape;
    event->address = address;
}

// One side of an async copy, as the loop that a group would run for it.
__attribute__((noinline)) void clplay_copy(CLPLAY_PARAMS, uint site, ulong address, uint size, ulong stride,
                                           ulong count, uint item, uint items) {
    for (ulong k = item; clplay_row && k < count; k += items) {
        CLPLAY_NEXT_ROUND(clplay_path);
        CLPLAY_NOTE(clplay_path, site, address + k * stride * size, CLPLAY_SHAPE(size, size));
    }
}
