#include <cstdio>
#include <cstdlib>
#include <exception>

#include "sum.h"

int main(int argc, char **argv)
{
    if (argc < 2) {
        std::puts("usage: tally NUMBER...");
        return 0;
    }
    std::vector<double> values;
    for (int i = 1; i < argc; i++) {
        values.push_back(std::atof(argv[i]));
    }
    try {
        std::printf("%g\n", sum_on_gpu(values));
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "tally: %s\n", failure.what());
        return 1;
    }
}
