// What a kernel can use of the headers of cuBLAS, cuFFT and the like.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
