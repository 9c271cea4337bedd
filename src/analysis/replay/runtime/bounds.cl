// Lets an access go ahead only if it lies within the array that its pointer comes from.

enum { CLPLAY_OUTSIDE, CLPLAY_MISALIGNED, CLPLAY_SUBSCRIPT, CLPLAY_PIXEL };

// The checker and the debugger each define these, for the access in hand.
CLPLAY_INLINED void clplay_on_stray(CLPLAY_PARAM, uint site, uint action, uint how, __private long *details);
CLPLAY_INLINED void clplay_on_admitted(CLPLAY_PARAM, uint site, uint action, __private const uchar *value);

// A read that is held back gives zeros, so a search for something else would never end.
#define CLPLAY_MOST_STRAYS 1024
#define CLPLAY_GOES_ON (CLPLAY_COUNT_STEP(), !clplay->idle & clplay->strays < CLPLAY_MOST_STRAYS)

#define CLPLAY_SHAPE(size, alignment) ((uint)(size) << 8 | ((alignment) < 128 ? (uint)(alignment) : 128u))

// Takes the slot that holds the bytes, or else the nearest. `start` is 0, or the pointer to the right array.
CLPLAY_INLINED bool clplay_find(CLPLAY_PARAM, __global const clplay_guard_t *guard, ulong address, uint bytes,
                                ulong start) {
    ulong least = ULONG_MAX;
    clplay->slot = CLPLAY_NO_SLOT;
    clplay->bytes = bytes;
    clplay->offset = 0;
    long slots = guard->slots;
    for (uint slot = guard->first_slot; slots && slot < CLPLAY_SLOTS; slot++, slots >>= 1) {
        ulong size = clplay->size[slot], offset = address - clplay->base[slot];
        if (!(slots & 1) || !size || !(clplay->arrays[slot].space & guard->spaces)) continue;
        if (start && start != clplay->base[slot] + clplay->arrays[slot].pointer) continue;
        bool is_inside = offset < size && bytes <= size - offset;
        ulong distance = (long)offset < 0 ? -offset : offset + bytes - size;
        if (is_inside || distance < least) {
            least = distance;
            clplay->slot = slot;
            clplay->offset = offset;
        }
        if (is_inside) return true;
    }
    return false;
}

CLPLAY_CALLED void clplay_stray(CLPLAY_PARAM, uint site, uint action, uint how, long x, long y, long z) {
    long details[4] = {how, x, y, z};
    clplay->strays++;
    clplay_on_stray(clplay, site, action, how, details);
}

CLPLAY_INLINED void clplay_zero(__private void *value, uint size) {
    __attribute__((opencl_unroll_hint(1)))
    for (uint byte = 0; byte < size; byte++) ((__private uchar *)value)[byte] = 0;
}

// `value` holds what is to be written, or takes what is read.
CLPLAY_CALLED int clplay_admit(CLPLAY_PARAM, uint site, uint action, ulong address, uint shape, ulong start,
                               __private void *value) {
    if (!clplay->log) return true;
    CLPLAY_COUNT_STEP();
    uint bytes = shape >> 8;
    if (!clplay->idle) {
        __global const clplay_guard_t *guard = CLPLAY_GUARD(site);
        bool is_inside = clplay_find(clplay, guard, address, bytes, start);
        if (is_inside && !((clplay->offset | address) & ((shape & 0xff) - 1))) {
            clplay_on_admitted(clplay, site, action, value);
            return true;
        }
        if (!is_inside && guard->flags & CLPLAY_MAY_BE_UNLISTED) {
            clplay->slot = CLPLAY_NO_SLOT;
            return true;
        }
        ulong size = clplay->slot == CLPLAY_NO_SLOT ? 0 : clplay->size[clplay->slot];
        clplay_stray(clplay, site, action, is_inside ? CLPLAY_MISALIGNED : CLPLAY_OUTSIDE, size, shape & 0xff, 0);
    }
    if (action == CLPLAY_READ) clplay_zero(value, bytes);
    return false;
}

// A private array has no other guard, so there `is_clamped` puts the first element in the place of a stray one.
CLPLAY_INLINED long clplay_subscript(CLPLAY_PARAM, uint site, uint action, bool is_clamped, long length, long index) {
    if ((ulong)index < length) return index;
    if (clplay->log && !clplay->idle) {
        clplay->slot = CLPLAY_NO_SLOT;
        clplay->bytes = 1;
        clplay->offset = index;
        clplay_stray(clplay, site, action, CLPLAY_SUBSCRIPT, length, 0, 0);
    }
    return is_clamped ? 0 : index;
}

// An image has no address, but its site knows its slot. A sampler deals with stray coordinates itself.
CLPLAY_CALLED int clplay_admit_pixel(CLPLAY_PARAM, uint site, uint action, bool has_sampler, int x, int y, int z,
                                     __private void *value) {
    if (!clplay->log) return true;
    CLPLAY_COUNT_STEP();
    if (clplay->idle) return false;
    clplay->slot = CLPLAY_GUARD(site)->first_slot;
    __global const clplay_array_t *image = clplay->arrays + clplay->slot;
    __global const ulong *sides = image->sides;
    bool is_inside = (ulong)x < sides[0] && (ulong)y < sides[1] && (ulong)z < sides[2];
    clplay->bytes = 1 << image->grain;
    clplay->offset = (x + (long)sides[0] * (y + (long)sides[1] * z)) * clplay->bytes;
    if (is_inside) clplay_on_admitted(clplay, site, action, value);
    else if (has_sampler) clplay->slot = CLPLAY_NO_SLOT;
    else clplay_stray(clplay, site, action, CLPLAY_PIXEL, x, y, z);
    return is_inside || has_sampler;
}
