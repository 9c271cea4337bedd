// Stands in front of the real OpenCL loader and misbehaves on cue: a word in the source, the name
// of a kernel, or a variable. Whatever is not defined here goes straight to the real loader.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_OUT_OF_RESOURCES = -5,
    CL_DEVICE_TYPE_GPU = 4,
    CL_DEVICE_TYPE = 0x1000,
    CL_KERNEL_FUNCTION_NAME = 0x1190,
};

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

int clGetKernelInfo(void *kernel, unsigned what, size_t size, void *value, size_t *written);

static void hang(void) {
    for (;;) pause();
}

// Tells the test which process is about to launch, in a file named after the kernel.
static void announce(const char *kernel) {
    FILE *file = fopen(kernel, "a");
    fprintf(file, "%d\n", getpid());
    fclose(file);
}

int clGetDeviceInfo(void *device, unsigned what, size_t size, void *value, size_t *written) {
    int status = REAL(clGetDeviceInfo)(device, what, size, value, written);
    if (what == CL_DEVICE_TYPE && value && getenv("POSE_AS_GPU")) *(uint64_t *)value = CL_DEVICE_TYPE_GPU;
    return status;
}

void *clCreateProgramWithSource(void *context, unsigned count, const char **texts, size_t *lengths, int *status) {
    if (strstr(texts[0], "compiler_hangs")) hang();
    if (strstr(texts[0], "compiler_is_slow")) sleep(3);
    return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
}

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned dimensions, size_t *offset, size_t *global,
                           size_t *local, unsigned waits, void *wait_list, void *event) {
    static int launches_of_late_crash;
    char name[256] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);

    if (!strcmp(name, "refused")) return CL_OUT_OF_RESOURCES;
    if (!strcmp(name, "starved")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (!strcmp(name, "odd_code")) return -12345;
    if (!strcmp(name, "late_crash") && ++launches_of_late_crash > 2) abort();
    if (!strcmp(name, "driver_exits")) {
        fputs("no more\n", stderr);
        exit(7);
    }
    if (!strcmp(name, "spin")) announce(name);
    if (!strcmp(name, "stalls_once") && access(name, F_OK) != 0) {
        announce(name);
        hang();
    }
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
}
