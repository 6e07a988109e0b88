// The part of CUDA's runtime that kernels can call. docs/nested-launches.md describes it.
#pragma once

#include <crosswarp/print.h>
#include <cuda/runtime/assert.h>
#include <cuda/runtime/errors.h>
#include <cuda/runtime/queries.h>
#include <cuda/runtime/streams.h>
