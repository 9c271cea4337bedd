// Oclgrind counts an asynchronous copy as a call, whatever its length. For the counts, each becomes the
// loads and stores that it stands for, shared among the group. The real function only makes the event.

static inline size_t __attribute__((overloadable)) __clplay_stride(const __global void *__p, size_t __n) { return __n; }
static inline size_t __attribute__((overloadable)) __clplay_stride(const __local void *__p, size_t __n) { return 1; }

#define async_work_group_strided_copy(to, from, length, stride, event) ({ \
    __typeof__(&*(to)) __to = (to); \
    __typeof__(&*(from)) __from = (from); \
    size_t __length = (length), __stride = (stride); \
    size_t __items = get_local_size(0) * get_local_size(1) * get_local_size(2); \
    size_t __row = get_local_id(1) + get_local_size(1) * get_local_id(2); \
    for (size_t __at = get_local_id(0) + get_local_size(0) * __row; __at < __length; __at += __items) \
        __to[__at * __clplay_stride(__to, __stride)] = __from[__at * __clplay_stride(__from, __stride)]; \
    (async_work_group_copy)(__to, __from, 0, event); })
#define async_work_group_copy(to, from, length, event) async_work_group_strided_copy(to, from, length, 1, event)
#line 1
