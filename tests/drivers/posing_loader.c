// Stands in front of the real OpenCL loader, and makes PoCL behave like the driver that POSE_AS names:
// rocm, intel-gpu, mali, clover, absent or embedded. docs/runtimes.md has the source of each behaviour.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))
#define ANSWER(bytes, length) answer(bytes, length, size, value, written)
#define ANSWER_TEXT(text) ANSWER(text, strlen(text) + 1)
#define ANSWER_NUMBER(type, number) ANSWER(&(type){number}, sizeof(type))

enum { ROCM_PREFERRED_GROUP = 256 };

static int poses_as(const char *driver) {
    return !strcmp(getenv("POSE_AS"), driver);
}

static cl_int answer(const void *bytes, size_t length, size_t size, void *value, size_t *written) {
    if (value && size < length) return CL_INVALID_VALUE;
    if (value) memcpy(value, bytes, length);
    if (written) *written = length;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t size, void *value, size_t *written) {
    if (what != CL_PLATFORM_NAME) return REAL(clGetPlatformInfo)(platform, what, size, value, written);
    return ANSWER_TEXT(poses_as("rocm") ? "AMD Accelerated Parallel Processing" : getenv("POSE_AS"));
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void *value, size_t *written) {
    if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE && poses_as("rocm")) return ANSWER_NUMBER(size_t, ROCM_PREFERRED_GROUP);
    if (what == CL_DEVICE_EXTENSIONS && poses_as("mali")) return ANSWER_TEXT("cl_arm_printf");
    if (what == CL_DEVICE_VERSION && poses_as("clover")) return ANSWER_TEXT("OpenCL 1.1 Mesa 22.3.6");
    if (what == CL_DEVICE_AVAILABLE && poses_as("absent")) return ANSWER_NUMBER(cl_bool, CL_FALSE);
    if (what == CL_DEVICE_COMPILER_AVAILABLE && poses_as("embedded")) return ANSWER_NUMBER(cl_bool, CL_FALSE);
    return REAL(clGetDeviceInfo)(device, what, size, value, written);
}

// ROCm: a kernel's largest group is the one that it requires, or else the preferred one.
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t size,
                                void *value, size_t *written) {
    if (what != CL_KERNEL_WORK_GROUP_SIZE || !poses_as("rocm"))
        return REAL(clGetKernelWorkGroupInfo)(kernel, device, what, size, value, written);
    size_t sides[3];
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof sides, sides, NULL);
    return ANSWER_NUMBER(size_t, sides[0] ? sides[0] * sides[1] * sides[2] : ROCM_PREFERRED_GROUP);
}

// Intel's GPUs: a word in the options says how its build fails. NULL leaves the log to PoCL.
static const char *build_log;

// The driver keeps its cache where NEO_CACHE_DIR says, if that exists. A hit has no log, and a cache
// that has outlived an earlier run is taken to hit always.
static int hits_in_own_cache(void) {
    const char *folder = getenv("NEO_CACHE_DIR");
    struct stat status;
    return !folder || stat(folder, &status) != 0 || !strstr(folder, getenv("TMPDIR"));
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *user) {
    if (poses_as("intel-gpu")) {
        build_log = "";
        if (strstr(options, "fails_in_silence")) return CL_BUILD_PROGRAM_FAILURE;
        if (strstr(options, "too_large_in_silence")) return CL_OUT_OF_RESOURCES;
        build_log = "Size of SLM (131072) larger than available (65536)\n";
        if (strstr(options, "too_large")) return CL_BUILD_PROGRAM_FAILURE;
        build_log = hits_in_own_cache() ? "" : NULL;
    }
    return REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info what, size_t size,
                             void *value, size_t *written) {
    if (what == CL_PROGRAM_BUILD_LOG && build_log) return ANSWER_TEXT(build_log);
    return REAL(clGetProgramBuildInfo)(program, device, what, size, value, written);
}

// Mali: what a kernel prints goes to the context's callback, or nowhere.
static void (*take_printed)(const char *text, size_t length, size_t is_complete, void *user);

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *status) {
    if (!poses_as("mali")) return REAL(clCreateContext)(properties, count, devices, notify, user, status);
    for (; *properties; properties += 2)
        if (*properties == CL_PRINTF_CALLBACK_ARM) take_printed = (void *)properties[1];
    return REAL(clCreateContext)(NULL, count, devices, notify, user, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint waits, const cl_event *wait_list,
                              cl_event *event) {
    int output = dup(STDOUT_FILENO), caught = memfd_create("printed", 0);
    if (poses_as("mali")) dup2(caught, STDOUT_FILENO);
    cl_int status =
        REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
    clFinish(queue);
    dup2(output, STDOUT_FILENO);
    char text[4096];
    ssize_t length = pread(caught, text, sizeof text, 0);
    if (length > 0 && take_printed) take_printed(text, length, 1, NULL);
    close(output);
    close(caught);
    return status;
}
