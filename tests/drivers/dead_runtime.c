// A runtime that exits, crashes or hangs as soon as it is loaded. Built with -DFAULT=STATEMENT.
#include <unistd.h>

__attribute__((constructor)) static void on_load(void) {
    FAULT;
}
