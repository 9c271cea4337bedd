// Mesa looks for libclc under /usr/lib/clc and nowhere else. Preloaded, this offers it the copy under ROOT.
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char LIBCLC[] = "/usr/lib/clc/spirv";

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
    va_end(rest);

    char moved[PATH_MAX];
    if (!strncmp(path, LIBCLC, strlen(LIBCLC)) && access(path, F_OK) != 0) {
        snprintf(moved, sizeof moved, "%s%s", ROOT, path);
        path = moved;
    }
    return openat(AT_FDCWD, path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
