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
typedef struct { SharedPointer value; void *padding; } Returned;

/*
 * The V8 of Node 21 to 23 reallocates a store in `buffer.transfer(newLength)`, which frees the memory whoever owns a share
 * of it. It copies instead if the store is marked as globally registered, a bit that only its destructor reads otherwise.
 * These are the fields of its v8::internal::BackingStore.
 */
typedef struct { void *start; size_t length, unused[5]; unsigned char flags; } StoreFields;
enum { HOLDS_ALLOCATOR = 0x10, GLOBALLY_REGISTERED = 0x40 };

/* Every reference of the process, where stores are marked. */
static Reference *references;
static pthread_mutex_t references_lock = PTHREAD_MUTEX_INITIALIZER;

static Returned (*get_backing_store)(napi_value self);
/* Null under libstdc++. */
static Method libcxx_release_weak;

static void find_symbols(void) {
  if (dlsym(RTLD_DEFAULT, LIBCXX_NEW)) libcxx_release_weak = (Method)dlsym(RTLD_DEFAULT, LIBCXX_RELEASE_WEAK);
  if (libcxx_release_weak || dlsym(RTLD_DEFAULT, LIBSTDCXX_NEW))
    get_backing_store = (Returned(*)(napi_value))dlsym(RTLD_DEFAULT, GET_BACKING_STORE);
}

static long count_owners(SharedPointer pointer) {
  if (libcxx_release_weak) return ((LibcxxBlock *)pointer.control_block)->other_owners + 1;
  return ((LibstdcxxBlock *)pointer.control_block)->owners;
}

static void drop(SharedPointer pointer) {
  if (libcxx_release_weak) {
    LibcxxBlock *block = pointer.control_block;
    if (__atomic_fetch_sub(&block->other_owners, 1, __ATOMIC_ACQ_REL) > 0) return;
    block->methods->dispose(block);
    libcxx_release_weak(block);
  } else {
    LibstdcxxBlock *block = pointer.control_block;
    if (__atomic_fetch_sub(&block->owners, 1, __ATOMIC_ACQ_REL) > 1) return;
    block->methods->dispose(block);
    if (__atomic_fetch_sub(&block->weak_owners, 1, __ATOMIC_ACQ_REL) == 1) block->methods->libstdcxx_destroy(block);
  }
}

static void mark(Reference *added) {
  pthread_mutex_lock(&references_lock);
  added->next = references;
  references = added;
  ((StoreFields *)added->pointer.store)->flags |= GLOBALLY_REGISTERED;
  pthread_mutex_unlock(&references_lock);
}

/* A store stays marked until its last reference goes. */
static void unmark(Reference *removed) {
  pthread_mutex_lock(&references_lock);
  Reference **link = &references;
  while (*link != removed) link = &(*link)->next;
  *link = removed->next;
  Reference *other = references;
  while (other && other->pointer.store != removed->pointer.store) other = other->next;
  if (!other) ((StoreFields *)removed->pointer.store)->flags &= ~GLOBALLY_REGISTERED;
  pthread_mutex_unlock(&references_lock);
}

bool backing_store_init(napi_env env) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_symbols);
  void *data;
  napi_value probe;
  if (!get_backing_store || napi_create_arraybuffer(env, 1, &data, &probe)) return false;
  SharedPointer pointer = get_backing_store(probe).value;
  StoreFields *store = pointer.store;
  if (count_owners(pointer) != 2 ||
      (TRANSFER_REALLOCATES && (store->start != data || store->length != 1 || store->flags & ~HOLDS_ALLOCATOR))) {
    get_backing_store = 0;
    return false;
  }
  drop(pointer);
  return true;
}

void backing_store_retain(napi_env env, napi_value buffer, Reference *reference) {
  bool detachable = false;
  napi_is_arraybuffer(env, buffer, &detachable);
  /* A napi_value has the bits of a v8::Local, which V8's methods take as `this`. */
  reference->pointer = detachable && get_backing_store ? get_backing_store(buffer).value : (SharedPointer){0, 0};
  if (TRANSFER_REALLOCATES && reference->pointer.control_block) mark(reference);
}

void backing_store_release(Reference *reference) {
  if (!reference->pointer.control_block) return;
  if (TRANSFER_REALLOCATES) unmark(reference);
  drop(reference->pointer);
}
