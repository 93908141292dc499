#ifndef TALLY_SUM_H
#define TALLY_SUM_H

#include <vector>

// Adds the values up on the GPU. Throws std::runtime_error when CUDA fails.
double sum_on_gpu(const std::vector<double> &values);

#endif
