/* The part of mlx-c that custom kernels need. Link with crosswarp-mlxc.
 *
 * A function that returns int gives 0 on success. On failure it calls the error handler, leaves its
 * results as they were, and gives 1. A result replaces what its handle held, so that handle must
 * come from a _new function. Freeing an empty handle does nothing. */
#ifndef CROSSWARP_MLX_C_MLX_H
#define CROSSWARP_MLX_C_MLX_H

#include <stdio.h>

#include "mlx/c/array.h"
#include "mlx/c/cuda.h"
#include "mlx/c/device.h"
#include "mlx/c/error.h"
#include "mlx/c/fast.h"
#include "mlx/c/half.h"
#include "mlx/c/metal.h"
#include "mlx/c/ops.h"
#include "mlx/c/random.h"
#include "mlx/c/stream.h"
#include "mlx/c/string.h"
#include "mlx/c/transforms.h"
#include "mlx/c/vector.h"

#endif
