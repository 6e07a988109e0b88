#include <iostream>

#include "check.cuh"

using namespace std;

typedef unsigned char byte;
const int size = 3;
__device__ int rank = 4;
struct pair {
  byte bytes[size];
};

#define TWICE_THE_SIZE (size + size)

__device__ byte last(const pair& of) { return of.bytes[size - 1]; }

CHECKS(a_sources_own_names_win) {
  const pair three = {{1, 2, byte(255 + one)}};
  const std::array<byte, size> two = {2};
  CHECK(last(three) == 0 && rank * one == 4 && TWICE_THE_SIZE == 6);
  CHECK(two.size() == size && std::size(three.bytes) == 3);
}
