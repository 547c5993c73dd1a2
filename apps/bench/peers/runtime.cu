// What the harness needs to run the other files: memory, copies and a wait.
#include <cstddef>

extern "C" void *peer_alloc(size_t bytes) {
  void *memory = nullptr;
  cudaMalloc(&memory, bytes);
  return memory;
}

extern "C" void peer_free(void *memory) { cudaFree(memory); }

extern "C" void peer_copy(void *to, const void *from, size_t bytes) { cudaMemcpy(to, from, bytes, cudaMemcpyDefault); }

// Returns the first error since the last call, or null.
extern "C" const char *peer_finish() {
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

// How many blocks of 256 threads fill the GPU.
extern "C" int peer_resident_blocks() {
  static int multiprocessors = 0;
  if (multiprocessors == 0) cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  return 8 * multiprocessors;
}
