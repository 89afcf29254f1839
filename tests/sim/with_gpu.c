/*
 * with_gpu [COMMAND...]: runs the command if there is a GPU, and otherwise exits with 77, for "skipped".
 * TEST_GPU_WRAPPER names a program to run it under, such as a sanitizer. With no command, prints the vendor.
 */
#include "sim/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const char *vendor = test_gpu_vendor();
    if (argc == 1) return puts(vendor) < 0;
    argv[0] = getenv("TEST_GPU_WRAPPER");
    char **command = argv[0] ? argv : argv + 1;
    execvp(command[0], command);
    perror(command[0]);
    return 1;
}
