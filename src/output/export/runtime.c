#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

/* A lane is one number of an element: a float4 has four, and a struct one for each number in it.
 * Lanes are counted straight through an array, and skip all padding. */
typedef enum {
    AS_CHAR, AS_UCHAR, AS_SHORT, AS_USHORT, AS_INT, AS_UINT, AS_LONG, AS_ULONG, AS_HALF, AS_FLOAT, AS_DOUBLE
} Scalar;
typedef struct { Scalar scalar; size_t offset; } Lane;
typedef struct { size_t size, lane_count; const Lane *lanes; } Type;
typedef struct { const Type *type; size_t length, size; unsigned char *bytes; } Array;

static void fail(const char *message) {
    fprintf(stderr, "error: %s\n", message);
    exit(1);
}

static void check(cl_int status, const char *call) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "error: %s gave OpenCL error %d\n", call, status);
    exit(1);
}

static Array new_array(const Type *type, size_t length) {
    Array array = {type, length, length * type->size, calloc(length, type->size)};
    if (!array.bytes) fail("out of memory");
    return array;
}

/* Every byte is 0xcd, so that what the kernel leaves unwritten stands out. */
static Array new_output(const Type *type, size_t length) {
    Array array = new_array(type, length);
    memset(array.bytes, 0xcd, array.size);
    return array;
}

static void set_bytes(Array array, const char *hex) {
    for (size_t at = 0; at < array.size; at++) {
        char digits[3] = {hex[2 * at], hex[2 * at + 1], 0};
        array.bytes[at] = (unsigned char)strtol(digits, NULL, 16);
    }
}

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent == 0  ? ldexp(fraction, -24)
                                 : ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -size : size;
}

static uint16_t to_half(float value) {
    int sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (isnan(value)) return 0x7e00;
    if (size >= 65520) return (uint16_t)(sign | 0x7c00);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return (uint16_t)(sign | ((exponent + 14) * 1024 + (int)rint(ldexp(size, 10 - exponent))));
}

/* Lanes are copied through this, as those of a packed struct need not be aligned. */
typedef union {
    int8_t i8; uint8_t u8; int16_t i16; uint16_t u16; int32_t i32; uint32_t u32; int64_t i64; float f32; double f64;
} Cell;

static size_t scalar_size(Scalar scalar) {
    static const size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return sizes[scalar];
}

static Scalar scalar_at(Array array, size_t lane) {
    return array.type->lanes[lane % array.type->lane_count].scalar;
}

static unsigned char *address_of(Array array, size_t lane) {
    const Type *type = array.type;
    return array.bytes + lane / type->lane_count * type->size + type->lanes[lane % type->lane_count].offset;
}

static Cell get_cell(Array array, size_t lane) {
    Cell cell = {.i64 = 0};
    memcpy(&cell, address_of(array, lane), scalar_size(scalar_at(array, lane)));
    return cell;
}

static int64_t get_int(Array array, size_t lane) {
    Cell cell = get_cell(array, lane);
    switch (scalar_at(array, lane)) {
    case AS_CHAR: return cell.i8;
    case AS_UCHAR: return cell.u8;
    case AS_SHORT: return cell.i16;
    case AS_USHORT: return cell.u16;
    case AS_INT: return cell.i32;
    case AS_UINT: return cell.u32;
    default: return cell.i64;
    }
}

static double get_real(Array array, size_t lane) {
    Cell cell = get_cell(array, lane);
    switch (scalar_at(array, lane)) {
    case AS_HALF: return from_half(cell.u16);
    case AS_FLOAT: return cell.f32;
    case AS_DOUBLE: return cell.f64;
    case AS_ULONG: return (double)(uint64_t)cell.i64;
    default: return (double)get_int(array, lane);
    }
}

static void set_int(Array array, size_t lane, int64_t value) {
    Cell cell;
    Scalar scalar = scalar_at(array, lane);
    switch (scalar) {
    case AS_CHAR: case AS_UCHAR: cell.u8 = (uint8_t)value; break;
    case AS_SHORT: case AS_USHORT: cell.u16 = (uint16_t)value; break;
    case AS_INT: case AS_UINT: cell.u32 = (uint32_t)value; break;
    case AS_HALF: cell.u16 = to_half((float)value); break;
    case AS_FLOAT: cell.f32 = (float)value; break;
    case AS_DOUBLE: cell.f64 = (double)value; break;
    default: cell.i64 = value;
    }
    memcpy(address_of(array, lane), &cell, scalar_size(scalar));
}

static void set_real(Array array, size_t lane, double value) {
    Cell cell;
    Scalar scalar = scalar_at(array, lane);
    switch (scalar) {
    case AS_HALF: cell.u16 = to_half((float)value); break;
    case AS_FLOAT: cell.f32 = (float)value; break;
    case AS_DOUBLE: cell.f64 = value; break;
    default: set_int(array, lane, (int64_t)value); return;
    }
    memcpy(address_of(array, lane), &cell, scalar_size(scalar));
}

/* qsort gives its comparison no context, so each lane is sorted with its keys. */
static int compare_keys(const void *left, const void *right) {
    const Cell *a = left, *b = right;
    if (isnan(a[0].f64) || isnan(b[0].f64)) return !!isnan(a[0].f64) - !!isnan(b[0].f64);
    if (a[0].f64 != b[0].f64) return a[0].f64 < b[0].f64 ? -1 : 1;
    return ((uint64_t)a[1].i64 > (uint64_t)b[1].i64) - ((uint64_t)a[1].i64 < (uint64_t)b[1].i64);
}

static void sort_lanes(Array array) {
    size_t count = array.length * array.type->lane_count;
    Cell (*keys)[2] = calloc(count, sizeof *keys);
    if (!keys) fail("out of memory");
    for (size_t lane = 0; lane < count; lane++) {
        keys[lane][0].f64 = get_real(array, lane);
        keys[lane][1] = get_cell(array, lane);
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t lane = 0; lane < count; lane++)
        memcpy(address_of(array, lane), &keys[lane][1], scalar_size(scalar_at(array, lane)));
    free(keys);
}

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static int64_t greatest(int64_t a, int64_t b) { return a > b ? a : b; }

static double sign_of(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }

static double round_to_half(double x) { return from_half(to_half((float)x)); }

#define SUM(type, k, count, term) \
    __extension__({ type total = 0; for (int64_t k = 0; k < (count); k++) total += (term); total; })

static uint64_t mix64(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

/* Random value n is a hash of the seed, the name of its buffer, and n. */
static uint64_t stream(const char *name) {
    uint64_t state = mix64(SEED ^ 0x636c706c6179u);
    while (*name) state = mix64(state + (unsigned char)*name++);
    return state;
}

static uint32_t random_word(uint64_t state, uint64_t n, unsigned plane) {
    uint64_t key = mix64(state ^ mix64(n >> 32 << 2 | plane));
    uint32_t x = ((uint32_t)n + (uint32_t)key) * 0x9e3779b1u;
    x = (x ^ x >> 15 ^ (uint32_t)(key >> 32)) * 0x85ebca6bu;
    x = (x ^ x >> 13) * 0xc2b2ae35u;
    return x ^ x >> 16;
}

static uint64_t random_long(uint64_t state, uint64_t n) {
    return (uint64_t)random_word(state, n, 0) << 32 | random_word(state, n, 1);
}

/* `top` is the largest value below `high` that the buffer's type holds. */
static double random_float(uint64_t state, uint64_t n, double low, double high, double top) {
    return fmin(low + (random_word(state, n, 0) >> 8) * ((high - low) / 0x1p24), top);
}

/* `top` is the largest double below `high`. */
static double random_double(uint64_t state, uint64_t n, double low, double high, double top) {
    return fmin(low + (double)(random_long(state, n) >> 11) * ((high - low) / 0x1p53), top);
}

static int64_t random_int(uint64_t state, uint64_t n, int64_t first, int64_t last) {
    __uint128_t span = (__uint128_t)((uint64_t)last - (uint64_t)first) + 1;
    return (int64_t)((uint64_t)first + (uint64_t)(random_long(state, n) * span >> 64));
}

static double random_normal(uint64_t state, uint64_t n, double mean, double deviation) {
    double a = (random_word(state, n, 0) + 0.5) / 0x1p32, b = (random_word(state, n, 1) + 0.5) / 0x1p32;
    return mean + deviation * sqrt(-2 * log(a)) * cos(6.283185307179586 * b);
}

/* Where n goes in a shuffle of 0 to length - 1: a Feistel network, walked until it lands in range. */
static int64_t shuffled(uint64_t state, uint64_t n, uint64_t length) {
    int half = 2;
    while ((length - 1) >> 2 * half) half++;
    uint64_t mask = ((uint64_t)1 << half) - 1;
    do {
        uint64_t left = n >> half, right = n & mask;
        for (uint64_t turn = 0; turn < 6; turn++) {
            uint64_t mixed = left ^ (mix64(state ^ right << 3 ^ turn) & mask);
            left = right;
            right = mixed;
        }
        n = left << half | right;
    } while (n >= length);
    return (int64_t)n;
}

/* The device of these names, or else the first one. */
static cl_device_id find_device(const char *platform_name, const char *device_name) {
    cl_platform_id platforms[32];
    cl_device_id devices[64], first = NULL;
    cl_uint platform_count = 0, device_count = 0;
    clGetPlatformIDs(32, platforms, &platform_count);
    for (cl_uint p = 0; p < platform_count && p < 32; p++) {
        char platform[1024] = "", name[1024] = "";
        clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform, platform, NULL);
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &device_count) != CL_SUCCESS) continue;
        for (cl_uint d = 0; d < device_count && d < 64; d++) {
            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
            if (strstr(platform, platform_name) && strstr(name, device_name)) return devices[d];
            if (!first) first = devices[d];
        }
    }
    if (!first) fail("there is no OpenCL device");
    fprintf(stderr, "note: %s is not here, so the first device is used\n", device_name);
    return first;
}

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue, device_queue;
    cl_program program;
    cl_ulong nanoseconds;
} Session;

static Session open_session(const char *title, cl_device_id device, const char *source, const char *options) {
    Session session = {.device = device};
    cl_int status;
    char name[1024] = "";
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    printf("%s on %s\n", title, name);
    fflush(stdout);
    session.context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    session.queue = clCreateCommandQueue(session.context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "clCreateCommandQueue");
    session.program = clCreateProgramWithSource(session.context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    if (clBuildProgram(session.program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        size_t size = 0;
        clGetProgramBuildInfo(session.program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
        char *text = calloc(size + 1, 1);
        clGetProgramBuildInfo(session.program, device, CL_PROGRAM_BUILD_LOG, size, text, NULL);
        fail(text && *text ? text : "the build failed");
    }
    return session;
}

static void add_device_queue(Session *session) {
    cl_int status;
    cl_queue_properties properties[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
    session->device_queue = clCreateCommandQueueWithProperties(session->context, session->device, properties, &status);
    check(status, "clCreateCommandQueueWithProperties");
}

static void close_session(Session *session) {
    if (session->device_queue) clReleaseCommandQueue(session->device_queue);
    clReleaseProgram(session->program);
    clReleaseCommandQueue(session->queue);
    clReleaseContext(session->context);
}

static cl_mem new_buffer(Session *session, Array array) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(session->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, array.size, array.bytes, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

static cl_mem new_image(Session *session, Array array, cl_mem_object_type kind, cl_channel_order order,
                        cl_channel_type channel, size_t width, size_t height, size_t depth) {
    cl_int status;
    cl_image_format format = {order, channel};
    cl_image_desc shape = {.image_type = kind, .image_width = width, .image_height = height, .image_depth = depth};
    if (kind == CL_MEM_OBJECT_IMAGE1D_ARRAY) shape.image_array_size = height;
    if (kind == CL_MEM_OBJECT_IMAGE2D_ARRAY) shape.image_array_size = depth;
    cl_mem image = clCreateImage(session->context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
    check(status, "clCreateImage");
    size_t origin[3] = {0, 0, 0}, region[3] = {width, height, depth};
    check(clEnqueueWriteImage(session->queue, image, CL_TRUE, origin, region, 0, 0, array.bytes, 0, NULL, NULL),
          "clEnqueueWriteImage");
    return image;
}

static cl_mem new_pipe(Session *session, cl_uint packet_size, cl_uint packets) {
    cl_int status;
    cl_mem pipe = clCreatePipe(session->context, CL_MEM_READ_WRITE, packet_size, packets, NULL, &status);
    check(status, "clCreatePipe");
    return pipe;
}

static void read_buffer(Session *session, cl_mem buffer, Array array) {
    check(clEnqueueReadBuffer(session->queue, buffer, CL_TRUE, 0, array.size, array.bytes, 0, NULL, NULL),
          "clEnqueueReadBuffer");
}

static void read_image(Session *session, cl_mem image, Array array, size_t width, size_t height, size_t depth) {
    size_t origin[3] = {0, 0, 0}, region[3] = {width, height, depth};
    check(clEnqueueReadImage(session->queue, image, CL_TRUE, origin, region, 0, 0, array.bytes, 0, NULL, NULL),
          "clEnqueueReadImage");
}

/* Waits for the device, and reads the element that has this lane into the array. */
static Array peek(Session *session, cl_mem buffer, Array array, int64_t lane) {
    size_t size = array.type->size, at = (size_t)lane / array.type->lane_count * size;
    if (lane < 0 || at >= array.size) fail("an index is out of range");
    check(clEnqueueReadBuffer(session->queue, buffer, CL_TRUE, at, size, array.bytes + at, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    return array;
}

static int64_t peek_int(Session *session, cl_mem buffer, Array array, int64_t lane) {
    return get_int(peek(session, buffer, array, lane), (size_t)lane);
}

static double peek_real(Session *session, cl_mem buffer, Array array, int64_t lane) {
    return get_real(peek(session, buffer, array, lane), (size_t)lane);
}

/* `kind` is "sum", "min" or "max". */
static int64_t total_int(Session *session, cl_mem buffer, Array array, const char *kind) {
    read_buffer(session, buffer, array);
    int is_sum = !strcmp(kind, "sum"), is_min = !strcmp(kind, "min");
    int64_t total = get_int(array, 0);
    for (size_t lane = 1; lane < array.length * array.type->lane_count; lane++) {
        int64_t next = get_int(array, lane);
        total = is_sum ? total + next : is_min ? least(total, next) : greatest(total, next);
    }
    return total;
}

/* The same, and a NaN spreads. */
static double total_real(Session *session, cl_mem buffer, Array array, const char *kind) {
    read_buffer(session, buffer, array);
    int is_sum = !strcmp(kind, "sum"), is_min = !strcmp(kind, "min");
    double total = get_real(array, 0);
    for (size_t lane = 1; lane < array.length * array.type->lane_count; lane++) {
        double next = get_real(array, lane);
        total = is_sum || isnan(total) || isnan(next) ? total + next : is_min ? fmin(total, next) : fmax(total, next);
    }
    return total;
}

static void swap_buffers(cl_mem *a, cl_mem *b) {
    cl_mem first = *a;
    *a = *b;
    *b = first;
}

/* A local size of zero leaves the choice to the driver. */
typedef struct { cl_uint dimensions; size_t global[3], local[3], offset[3]; } Range;
/* A sampler or a pointer is made for one launch. */
typedef struct { size_t size; const void *value; cl_sampler sampler; cl_mem pointer; } Arg;

#define MEMORY(object) {sizeof(cl_mem), &(object), NULL, NULL}

#define NO_MEMORY() {sizeof(cl_mem), NULL, NULL, NULL}

#define LOCAL_BYTES(size) {size, NULL, NULL, NULL}

#define VALUE(type, ...) {sizeof(type), &(type){__VA_ARGS__}, NULL, NULL}

/* A value laid out as the device's compiler has it. */
#define RAW(bytes) {sizeof(bytes) - 1, bytes, NULL, NULL}

static cl_sampler new_sampler(Session *session, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
    cl_int status;
    cl_sampler sampler = clCreateSampler(session->context, normalized, addressing, filter, &status);
    check(status, "clCreateSampler");
    return sampler;
}

#define SAMPLER(...) {sizeof(cl_sampler), NULL, new_sampler(&session, __VA_ARGS__), NULL}

/* A sub-buffer must be aligned. On a CPU, a second buffer over the same memory need not be. */
static cl_mem pointer_into(Session *session, cl_mem buffer, size_t offset) {
    cl_int status;
    cl_device_type type;
    cl_buffer_region region = {offset, 0};
    check(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof region.size, &region.size, NULL), "clGetMemObjectInfo");
    check(clGetDeviceInfo(session->device, CL_DEVICE_TYPE, sizeof type, &type, NULL), "clGetDeviceInfo");
    region.size -= offset;
    cl_mem pointer = clCreateSubBuffer(buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    if (status == CL_MISALIGNED_SUB_BUFFER_OFFSET && type & CL_DEVICE_TYPE_CPU) {
        void *start = clEnqueueMapBuffer(session->queue, buffer, CL_TRUE, CL_MAP_READ, offset, region.size, 0, NULL, NULL, &status);
        check(status, "clEnqueueMapBuffer");
        pointer = clCreateBuffer(session->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, region.size, start, &status);
        clEnqueueUnmapMemObject(session->queue, buffer, start, 0, NULL, NULL);
    }
    check(status, "clCreateSubBuffer");
    return pointer;
}

#define POINTER(...) {sizeof(cl_mem), NULL, NULL, pointer_into(&session, __VA_ARGS__)}

/* Waits for a command to end, and adds its event time to the session's. */
static void finish(Session *session, cl_event event) {
    cl_ulong start, end;
    check(clFinish(session->queue), "clFinish");
    check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL), "clGetEventProfilingInfo");
    check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL), "clGetEventProfilingInfo");
    session->nanoseconds += end - start;
    clReleaseEvent(event);
}

/* A driver repeats only an element whose size is a small power of two. */
static void fill_buffer(Session *session, cl_mem buffer, size_t size, Arg element) {
    cl_event event;
    if (element.size <= 128 && !(element.size & (element.size - 1))) {
        check(clEnqueueFillBuffer(session->queue, buffer, element.value, element.size, 0, size, 0, NULL, &event),
              "clEnqueueFillBuffer");
    } else {
        unsigned char *bytes = malloc(size);
        if (!bytes) fail("out of memory");
        for (size_t at = 0; at < size; at += element.size) memcpy(bytes + at, element.value, element.size);
        check(clEnqueueWriteBuffer(session->queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, &event), "clEnqueueWriteBuffer");
        free(bytes);
    }
    finish(session, event);
}

static void copy_buffer(Session *session, cl_mem from, cl_mem to, size_t size) {
    cl_event event;
    check(clEnqueueCopyBuffer(session->queue, from, to, 0, 0, size, 0, NULL, &event), "clEnqueueCopyBuffer");
    finish(session, event);
}

/* Runs a kernel to its end, unless its range is empty. */
static void launch(Session *session, const char *name, Range range, cl_uint count, const Arg *args) {
    cl_int status;
    cl_event event;
    cl_kernel kernel = clCreateKernel(session->program, name, &status);
    if (status == CL_INVALID_KERNEL_NAME) {
        /* PoCL renames a kernel that is called like a built-in function. */
        char renamed[128];
        snprintf(renamed, sizeof renamed, "_cl_%.100s", name);
        kernel = clCreateKernel(session->program, renamed, &status);
    }
    check(status, "clCreateKernel");
    for (cl_uint at = 0; at < count; at++) {
        const Arg *arg = &args[at];
        const void *value = arg->sampler ? (const void *)&arg->sampler : arg->pointer ? (const void *)&arg->pointer : arg->value;
        check(clSetKernelArg(kernel, at, arg->size, value), "clSetKernelArg");
    }
    size_t items = 1;
    for (cl_uint side = 0; side < range.dimensions; side++) items *= range.global[side];
    if (items) {
        check(clEnqueueNDRangeKernel(session->queue, kernel, range.dimensions, range.offset, range.global,
                                     range.local[0] ? range.local : NULL, 0, NULL, &event),
              "clEnqueueNDRangeKernel");
        finish(session, event);
    }
    for (cl_uint at = 0; at < count; at++) {
        if (args[at].sampler) clReleaseSampler(args[at].sampler);
        if (args[at].pointer) clReleaseMemObject(args[at].pointer);
    }
    clReleaseKernel(kernel);
}

static void print_time(const Session *session) {
    printf("  event time: %.3f us\n", (double)session->nanoseconds / 1e3);
}

/* A float gets the fewest digits that read back as the same value. */
static void print_lane(Array array, size_t lane) {
    Scalar scalar = scalar_at(array, lane);
    if (scalar == AS_ULONG) {
        printf("%" PRIu64, (uint64_t)get_int(array, lane));
    } else if (scalar < AS_HALF) {
        printf("%" PRId64, get_int(array, lane));
    } else {
        char text[32];
        double value = get_real(array, lane);
        for (int digits = 6; digits <= 17; digits++) {
            snprintf(text, sizeof text, "%.*g", digits, value);
            if ((scalar == AS_DOUBLE ? strtod(text, NULL) : strtof(text, NULL)) == value) break;
        }
        printf("%s", text);
    }
}

static void print_array(const char *name, Array array, size_t shown) {
    size_t lanes = array.type->lane_count;
    printf("  %s =", name);
    for (size_t element = 0; element < array.length && element < shown; element++) {
        for (size_t lane = 0; lane < lanes; lane++) {
            printf("%s", lane > 0 ? ", " : lanes > 1 ? " (" : " ");
            print_lane(array, element * lanes + lane);
        }
        if (lanes > 1) printf(")");
    }
    printf("%s\n", shown < array.length ? " ..." : "");
}
