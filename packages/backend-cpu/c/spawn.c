#include "spawn.h"
#include "thread.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int open_socket_pair(int ends[2]) {
#ifdef SOCK_CLOEXEC
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? errno : 0;
#else
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) return errno;
  for (int k = 0; k < 2; k++) fcntl(ends[k], F_SETFD, FD_CLOEXEC);
  return 0;
#endif
}

static void *reap(void *child) {
  waitpid((pid_t)(size_t)child, 0, 0);
  return 0;
}

static int spawn_with(char *const args[], char *const environment[], int input, int output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

  /* Node ignores some signals, and a child would inherit that. */
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child;
  int error = posix_spawn(&child, args[0], &files, &attributes, args, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (!error) start_thread(reap, (void *)(size_t)child);
  return error;
}

int spawn_program(char *const args[], char *const environment[], int sockets[2]) {
  int input[2] = {-1, -1}, output[2] = {-1, -1};
  int error = open_socket_pair(input);
  if (!error) error = open_socket_pair(output);
  if (!error) error = spawn_with(args, environment, input[1], output[1]);
  close(input[1]);
  close(output[1]);
  sockets[0] = input[0];
  sockets[1] = output[0];
  if (error) for (int k = 0; k < 2; k++) close(sockets[k]);
  return error;
}
