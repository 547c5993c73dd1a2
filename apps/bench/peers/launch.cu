__global__ void count_kernel(int n, int *counts) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) counts[i] += 1;
}

// The loop is here, so that no foreign call is counted.
extern "C" void launch(int n, int *counts, int times, int wait_for_each) {
  for (int time = 0; time < times; time++) {
    count_kernel<<<(n + 255) / 256, 256>>>(n, counts);
    if (wait_for_each) cudaStreamSynchronize(0);
  }
}

// That many of those launches as one CUDA graph, captured from a stream.
extern "C" void *graph_record(int n, int *counts, int launches) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  for (int node = 0; node < launches; node++) count_kernel<<<(n + 255) / 256, 256, 0, stream>>>(n, counts);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  return executable;
}

extern "C" void graph_replay(void *executable, int times) {
  for (int time = 0; time < times; time++) cudaGraphLaunch((cudaGraphExec_t)executable, 0);
}

extern "C" void graph_free(void *executable) { cudaGraphExecDestroy((cudaGraphExec_t)executable); }
