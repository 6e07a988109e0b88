// CUDA's runtime, for kernels that launch others on Crosswarp's own device.

//: cudaGetErrorString
inline constant char* cudaGetErrorString(int error) {
  if (error == 0) return ("no error");
  if (error == 1) return ("invalid argument");
  if (error == 9) return ("invalid configuration argument");
  return ("unknown error");
}

//: cudaGetErrorName
inline constant char* cudaGetErrorName(int error) {
  if (error == 0) return ("cudaSuccess");
  if (error == 1) return ("cudaErrorInvalidValue");
  if (error == 9) return ("cudaErrorInvalidConfiguration");
  return ("cudaErrorUnknown");
}

