# C++11 and a plain Makefile, which every toolkit from CUDA 8 on accepts.
NVCC ?= nvcc
FLAGS = -std=c++11 -O2

tally: sum.o main.o
	$(NVCC) $^ -o $@

sum.o: sum.cu sum.h
	$(NVCC) $(FLAGS) -c sum.cu -o $@

main.o: main.cpp sum.h
	$(CXX) $(FLAGS) -c main.cpp -o $@
