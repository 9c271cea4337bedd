// Stands in front of the real OpenCL loader, and gives events the flaw that the variable CLOCK names.
// Whatever is not defined here goes straight to the real loader.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CL_PROFILING_INFO_NOT_AVAILABLE = -7,
    CL_INVALID_QUEUE_PROPERTIES = -35,
    CL_QUEUE_PROFILING_ENABLE = 2,
    CL_EVENT_COMMAND_TYPE = 0x11d1,
    CL_COMMAND_NDRANGE_KERNEL = 0x11f0,
    CL_PROFILING_COMMAND_QUEUED = 0x1280,
    CL_PROFILING_COMMAND_START = 0x1282,
    CL_PROFILING_COMMAND_END = 0x1283,
};

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

int clGetEventInfo(void *event, unsigned what, size_t size, void *value, size_t *written);

static int is(const char *flaw) {
    return !strcmp(getenv("CLOCK"), flaw);
}

static int is_kernel(void *event) {
    unsigned type = 0;
    clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    return type == CL_COMMAND_NDRANGE_KERNEL;
}

void *clCreateCommandQueue(void *context, void *device, uint64_t flags, int *status) {
    if (is("refused") && flags & CL_QUEUE_PROFILING_ENABLE) {
        *status = CL_INVALID_QUEUE_PROPERTIES;
        return NULL;
    }
    return REAL(clCreateCommandQueue)(context, device, flags, status);
}

// Under `hasty`, a command takes the host 2 ms only if it waits for its event. So it is in Mesa 22.3,
// whose clFinish returns at once after a clFlush.
int clWaitForEvents(unsigned count, void *events) {
    if (is("hasty")) usleep(2000);
    return REAL(clWaitForEvents)(count, events);
}

// Otherwise the host waits 2 ms for each launch, of which its event knows nothing.
int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned dimensions, size_t *offset, size_t *global,
                           size_t *local, unsigned waits, void *wait_list, void *event) {
    if (!is("hasty")) usleep(2000);
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
}

// Adds the true duration of each event that it is asked about to the file `durations`.
int clGetEventProfilingInfo(void *event, unsigned what, size_t size, void *value, size_t *written) {
    uint64_t start, *ns = value;
    int status = REAL(clGetEventProfilingInfo)(event, what, size, value, written);
    if (status || is("unavailable")) return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (what == CL_PROFILING_COMMAND_END) {
        REAL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
        FILE *file = fopen("durations", "a");
        fprintf(file, "%llu\n", (unsigned long long)(*ns - start));
        fclose(file);
    }

    // As on Apple Silicon.
    if (is("ticks") || (is("kernel_ticks") && is_kernel(event))) *ns = *ns / 125 * 3 + *ns % 125 * 3 / 125;
    // As in rusticl of Mesa 22.3.
    if (is("counting") || is("hasty")) *ns = what - CL_PROFILING_COMMAND_QUEUED;
    if (is("backwards")) *ns = ~*ns;
    if (is("coarse")) *ns -= *ns % 1000000;
    return status;
}
