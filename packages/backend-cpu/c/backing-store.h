/* Keeps the memory of an ArrayBuffer alive, even if the buffer is transferred or detached. */
#ifndef OFFLOAD_BACKING_STORE_H
#define OFFLOAD_BACKING_STORE_H

#include "node-api.h"

/* A std::shared_ptr<v8::BackingStore>. */
typedef struct { void *store, *control_block; } BackingStore;

/* Says whether this engine lets memory be kept. If not, the other functions do nothing. */
bool backing_store_init(napi_env env);

/* `buffer` may be a SharedArrayBuffer, which cannot be detached and so is left alone. */
BackingStore backing_store_retain(napi_env env, napi_value buffer);

void backing_store_release(BackingStore store);

#endif
