/* Keeps the memory of an ArrayBuffer alive, even if the buffer is transferred or detached. */
#ifndef OFFLOAD_BACKING_STORE_H
#define OFFLOAD_BACKING_STORE_H

#include "node-api.h"

/* A std::shared_ptr<v8::BackingStore>. */
typedef struct { void *store, *control_block; } SharedPointer;

/* It must not move between its retain and its release. */
typedef struct Reference { SharedPointer pointer; struct Reference *next; } Reference;

/* Says whether this engine lets memory be kept. If not, the other functions do nothing. */
bool backing_store_init(napi_env env);

/* `buffer` may be a SharedArrayBuffer, which cannot be detached and so is left alone. */
void backing_store_retain(napi_env env, napi_value buffer, Reference *reference);

void backing_store_release(Reference *reference);

#endif
