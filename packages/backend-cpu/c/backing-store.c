/*
 * A Node-API reference keeps an ArrayBuffer, but a transfer takes the memory from under it. V8's way to own the memory
 * is ArrayBuffer::GetBackingStore. That is C++, and only a C compiler is required of users, so this calls it by the
 * Itanium C++ ABI, and drops the shared_ptr by the ABI of libstdc++ or libc++. Both are frozen, and it checks them first.
 */
#include "backing-store.h"

#include <dlfcn.h>
#include <pthread.h>

#define GET_BACKING_STORE "_ZN2v811ArrayBuffer15GetBackingStoreEv"
/* ArrayBuffer::New(Isolate *, std::shared_ptr<BackingStore>), whose mangled name tells which library V8 was built with. */
#define LIBSTDCXX_NEW "_ZN2v811ArrayBuffer3NewEPNS_7IsolateESt10shared_ptrINS_12BackingStoreEE"
#define LIBCXX_NEW "_ZN2v811ArrayBuffer3NewEPNS_7IsolateENSt3__110shared_ptrINS_12BackingStoreEEE"
#define LIBCXX_RELEASE_WEAK "_ZNSt3__119__shared_weak_count14__release_weakEv"

typedef void (*Method)(void *self);

/* Both libraries' control blocks have two destructors and then the method that destroys the object. */
typedef struct { Method destructors[2], dispose, libstdcxx_destroy; } VirtualTable;
typedef struct { const VirtualTable *methods; int owners, weak_owners; } LibstdcxxBlock;
typedef struct { const VirtualTable *methods; long other_owners; } LibcxxBlock;

/* A shared_ptr is returned through a hidden pointer. So is a C struct, once it is too large for two registers. */
typedef struct { BackingStore value; void *padding; } Returned;

static Returned (*get_backing_store)(napi_value self);
/* Null under libstdc++. */
static Method libcxx_release_weak;

static void find_symbols(void) {
  if (dlsym(RTLD_DEFAULT, LIBCXX_NEW)) libcxx_release_weak = (Method)dlsym(RTLD_DEFAULT, LIBCXX_RELEASE_WEAK);
  if (libcxx_release_weak || dlsym(RTLD_DEFAULT, LIBSTDCXX_NEW))
    get_backing_store = (Returned(*)(napi_value))dlsym(RTLD_DEFAULT, GET_BACKING_STORE);
}

static long count_owners(BackingStore store) {
  if (libcxx_release_weak) return ((LibcxxBlock *)store.control_block)->other_owners + 1;
  return ((LibstdcxxBlock *)store.control_block)->owners;
}

bool backing_store_init(napi_env env) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_symbols);
  napi_value probe;
  if (napi_create_arraybuffer(env, 1, 0, &probe)) return false;
  BackingStore store = backing_store_retain(env, probe);
  if (!store.control_block) return false;
  if (count_owners(store) != 2) {
    get_backing_store = 0;
    return false;
  }
  backing_store_release(store);
  return true;
}

BackingStore backing_store_retain(napi_env env, napi_value buffer) {
  bool detachable = false;
  napi_is_arraybuffer(env, buffer, &detachable);
  /* A napi_value has the bits of a v8::Local, which V8's methods take as `this`. */
  return detachable && get_backing_store ? get_backing_store(buffer).value : (BackingStore){0, 0};
}

void backing_store_release(BackingStore store) {
  if (!store.control_block) return;
  if (libcxx_release_weak) {
    LibcxxBlock *block = store.control_block;
    if (__atomic_fetch_sub(&block->other_owners, 1, __ATOMIC_ACQ_REL) > 0) return;
    block->methods->dispose(block);
    libcxx_release_weak(block);
  } else {
    LibstdcxxBlock *block = store.control_block;
    if (__atomic_fetch_sub(&block->owners, 1, __ATOMIC_ACQ_REL) > 1) return;
    block->methods->dispose(block);
    if (__atomic_fetch_sub(&block->weak_owners, 1, __ATOMIC_ACQ_REL) == 1) block->methods->libstdcxx_destroy(block);
  }
}
