// What CUDA has and we do not. Declaring it gives an error that names the feature.
#pragma once

#include <cuda/device/basics.h>
#include <cuda/device/vector_types.h>

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

// Each returns its value, or takes a pointer for it first.
#define __CW_IMAGE_ACCESS(name, text)                                             \
  template <class Texel = void, class... Arguments>                               \
  __CW_REFUSED(text " are not supported (" #name "); pass an array and index it") \
  Texel name(Arguments...);
#define __CW_TEXTURE(shape)                        \
  __CW_IMAGE_ACCESS(tex##shape, "textures")        \
  __CW_IMAGE_ACCESS(tex##shape##Lod, "textures")   \
  __CW_IMAGE_ACCESS(tex##shape##Grad, "textures")  \
  __CW_IMAGE_ACCESS(surf##shape##read, "surfaces") \
  __CW_IMAGE_ACCESS(surf##shape##write, "surfaces")
__CW_TEXTURE(1D)
__CW_TEXTURE(2D)
__CW_TEXTURE(3D)
__CW_TEXTURE(1DLayered)
__CW_TEXTURE(2DLayered)
__CW_TEXTURE(Cubemap)
__CW_TEXTURE(CubemapLayered)
__CW_IMAGE_ACCESS(tex1Dfetch, "textures")
__CW_IMAGE_ACCESS(tex2Dgather, "textures")
#undef __CW_TEXTURE
#undef __CW_IMAGE_ACCESS

#define __CW_SPACE_QUERY(Result, name, Parameter)                                   \
  __CW_REFUSED("asking for a pointer's address space is not supported (" #name ")") \
  Result name(Parameter);
#define __CW_SPACE(Name, name)                                    \
  __CW_SPACE_QUERY(unsigned, __is##Name, const void*)             \
  __CW_SPACE_QUERY(size_t, __cvta_generic_to_##name, const void*) \
  __CW_SPACE_QUERY(void*, __cvta_##name##_to_generic, size_t)
__CW_SPACE(Global, global)
__CW_SPACE(Shared, shared)
__CW_SPACE(Constant, constant)
__CW_SPACE(GridConstant, grid_constant)
__CW_SPACE(Local, local)
__CW_SPACE_QUERY(unsigned, __isCtaShared, const void*)
__CW_SPACE_QUERY(unsigned, __isClusterShared, const void*)
#undef __CW_SPACE
#undef __CW_SPACE_QUERY

#define __CW_NO_NAMED_BARRIERS __CW_REFUSED("named barriers are not supported; use __syncthreads")
__CW_NO_NAMED_BARRIERS void __barrier_sync(unsigned);
__CW_NO_NAMED_BARRIERS void __barrier_sync_count(unsigned, unsigned);
#undef __CW_NO_NAMED_BARRIERS

#define __CW_NO_CLUSTERS __CW_REFUSED("thread block clusters are not supported")
__CW_NO_CLUSTERS dim3 __clusterDim();
__CW_NO_CLUSTERS dim3 __clusterIdx();
__CW_NO_CLUSTERS dim3 __clusterGridDimInClusters();
__CW_NO_CLUSTERS dim3 __clusterRelativeBlockIdx();
__CW_NO_CLUSTERS unsigned __clusterRelativeBlockRank();
__CW_NO_CLUSTERS unsigned __clusterSizeInBlocks();
__CW_NO_CLUSTERS void* __cluster_map_shared_rank(const void*, unsigned);
__CW_NO_CLUSTERS void __cluster_barrier_arrive();
__CW_NO_CLUSTERS void __cluster_barrier_wait();
__CW_NO_CLUSTERS void __threadfence_cluster();
