#include <mpi.h>

// Both ranks send and receive at once, that many times.
void exchange(const void *out, void *in, int bytes, int peer, int times) {
  for (int time = 0; time < times; time++) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Isend(out, bytes, MPI_UINT8_T, peer, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(in, bytes, MPI_UINT8_T, peer, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
  }
}
