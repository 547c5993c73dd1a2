/* Starts programs without fork, which Node's child_process uses, and which takes some 25 ms for each GiB in use. */
#ifndef OFFLOAD_SPAWN_H
#define OFFLOAD_SPAWN_H

/*
 * Starts `args[0]` as the leader of a new process group, and reaps it when it ends. `sockets` gets the other ends of its
 * standard input and output. Gives 0, or an error number.
 */
int spawn_program(char *const args[], char *const environment[], int sockets[2]);

#endif
