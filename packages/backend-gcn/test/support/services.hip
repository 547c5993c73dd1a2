// What HIP's headers make of printf, assert and malloc: calls into the device libraries.
#define DEVICE extern "C" __attribute__((device))
#define KERNEL extern "C" __attribute__((global)) void
#define THREAD __builtin_amdgcn_workitem_id_x()
#define ITEM (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + THREAD)
typedef unsigned long u64;

DEVICE int printf(const char *, ...);
DEVICE u64 __ockl_fprintf_stderr_begin();
DEVICE u64 __ockl_fprintf_append_string_n(u64 message, const char *text, u64 bytes, unsigned is_last);
DEVICE void *__ockl_dm_alloc(u64 bytes);
DEVICE void __ockl_dm_dealloc(void *block);

KERNEL greet() { printf("item %d\n", ITEM); }

KERNEL formats(int *count, float x) {
  *count = printf("%5.2f|%-4d|%s|%*lx|%c|%%|%s|café\n", x, -7, "8 bytes!", 12, 1ul << 40, 'z',
                  "a string that is longer than the seven words of one packet can hold");
  printf("no ");
  printf("newline");
}

KERNEL check(int *x) {
  const char text[] = "services.hip:1: check: Device-side assertion `*x > 0' failed.\n";
  if (*x > 0) return;
  __ockl_fprintf_append_string_n(__ockl_fprintf_stderr_begin(), text, sizeof text, 1);
  __builtin_trap();
}

KERNEL allocate(u64 *blocks, int bytes) {
  int *block = (int *)__ockl_dm_alloc(bytes);
  if (block) block[0] = block[bytes / 4 - 1] = ITEM + 1;
  blocks[ITEM] = (u64)block;
}

KERNEL release(u64 *blocks, int bytes, int *seen) {
  int *block = (int *)blocks[ITEM];
  seen[ITEM] = block ? block[0] + block[bytes / 4 - 1] : 0;
  __ockl_dm_dealloc(block);
}

KERNEL discard(u64 *blocks) { __ockl_dm_dealloc((void *)blocks[0]); }
