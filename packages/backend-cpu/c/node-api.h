/* The part of Node-API that the addon uses. Node's own headers are often not installed, and its ABI is stable. */
#ifndef OFFLOAD_NODE_API_H
#define OFFLOAD_NODE_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct napi_env__ *napi_env;
typedef struct napi_value__ *napi_value;
typedef struct napi_callback_info__ *napi_callback_info;
typedef struct napi_threadsafe_function__ *napi_threadsafe_function;
typedef napi_value (*napi_callback)(napi_env, napi_callback_info);
typedef void (*napi_finalize)(napi_env, void *, void *);

/* Enumerations are `unsigned`. Every function gives 0 for success. */
#define NAPI_NONBLOCKING 0
#define NAPI_RELEASE 0
#define NAPI_WHOLE_STRING SIZE_MAX

unsigned napi_create_double(napi_env, double, napi_value *);
unsigned napi_create_string_utf8(napi_env, const char *, size_t, napi_value *);
unsigned napi_create_arraybuffer(napi_env, size_t, void **, napi_value *);
unsigned napi_create_function(napi_env, const char *, size_t, napi_callback, void *, napi_value *);
unsigned napi_get_boolean(napi_env, bool, napi_value *);
unsigned napi_set_named_property(napi_env, napi_value, const char *, napi_value);
unsigned napi_throw_error(napi_env, const char *code, const char *message);

unsigned napi_get_cb_info(napi_env, napi_callback_info, size_t *count, napi_value *args, napi_value *self, void **);
unsigned napi_get_value_double(napi_env, napi_value, double *);
unsigned napi_get_array_length(napi_env, napi_value, uint32_t *);
unsigned napi_get_element(napi_env, napi_value, uint32_t, napi_value *);
unsigned napi_is_arraybuffer(napi_env, napi_value, bool *);
unsigned napi_get_typedarray_info(napi_env, napi_value, unsigned *type, size_t *length, void **data, napi_value *buffer,
                                  size_t *offset);

unsigned napi_add_env_cleanup_hook(napi_env, void (*)(void *), void *);
unsigned napi_remove_env_cleanup_hook(napi_env, void (*)(void *), void *);

unsigned napi_create_threadsafe_function(napi_env, napi_value function, napi_value resource, napi_value name,
                                         size_t max_queue, size_t threads, void *, napi_finalize, void *context,
                                         void (*)(napi_env, napi_value, void *, void *), napi_threadsafe_function *);
unsigned napi_call_threadsafe_function(napi_threadsafe_function, void *, unsigned mode);
unsigned napi_release_threadsafe_function(napi_threadsafe_function, unsigned mode);

#endif
