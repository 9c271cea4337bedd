// Launches kernels on buffers from files, and says which give other outputs than they did in clplay.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

struct Argument {
    enum { INPUT, OUTPUT, NUMBER } kind;
    // An input's bytes, or those that an output should end with.
    const char *file;
    // The byte that an output starts with, or the number.
    int value;
};

inline void require(cudaError_t status, const char *name) {
    if (status == cudaSuccess) return;
    std::printf("%s: %s\n", name, cudaGetErrorString(status));
    std::exit(1);
}

inline std::vector<char> bytes_of(const char *path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        std::printf("cannot read %s\n", path);
        std::exit(1);
    }
    return std::vector<char>(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
}

inline void launch(const char *name, const void *kernel, dim3 groups, dim3 group, std::vector<Argument> given) {
    std::vector<std::vector<char>> bytes(given.size());
    std::vector<void *> buffers(given.size()), arguments(given.size());
    for (size_t k = 0; k < given.size(); k++) {
        if (given[k].kind == Argument::NUMBER) {
            arguments[k] = &given[k].value;
            continue;
        }
        arguments[k] = &buffers[k];
        bytes[k] = bytes_of(given[k].file);
        size_t size = bytes[k].size();
        require(cudaMalloc(&buffers[k], size), name);
        if (given[k].kind == Argument::OUTPUT) require(cudaMemset(buffers[k], given[k].value, size), name);
        else require(cudaMemcpy(buffers[k], bytes[k].data(), size, cudaMemcpyHostToDevice), name);
    }
    require(cudaLaunchKernel(kernel, groups, group, arguments.data(), 0, 0), name);
    require(cudaDeviceSynchronize(), name);

    bool agrees = true;
    for (size_t k = 0; k < given.size(); k++) {
        if (given[k].kind == Argument::OUTPUT) {
            std::vector<char> got(bytes[k].size());
            require(cudaMemcpy(got.data(), buffers[k], got.size(), cudaMemcpyDeviceToHost), name);
            agrees &= got == bytes[k];
        }
        require(cudaFree(buffers[k]), name);
    }
    std::printf("%s %s\n", agrees ? "agrees" : "differs", name);
    std::fflush(stdout);
}
