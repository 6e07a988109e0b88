// Not supported. This file lets the kernels that do without it compile.
