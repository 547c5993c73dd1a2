/* The Node-API addon. `src/native/addon.ts` has the types and contracts of its exports, and is its only caller. */
#include "backing-store.h"
#include "node-api.h"
#include "pool.h"
#include "spawn.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The best instruction set that the compiler's flags allow, by the code generator's name for it. */
#if defined __AVX512F__ && defined __AVX512VL__ && defined __AVX512BW__ && defined __AVX512DQ__ && \
    defined __AVX512CD__ && defined __FMA__
#define ISA "avx512"
#elif defined __AVX2__ && defined __FMA__
#define ISA "avx2"
#elif defined __SSE4_1__
#define ISA "sse4"
#elif defined __aarch64__ && defined __ARM_NEON
#define ISA "neon"
#else
#define ISA "generic"
#endif

/* Values. Addresses pass as numbers. */

#define ARGUMENTS(count) \
  napi_value args[count]; \
  napi_get_cb_info(env, call, &(size_t){count}, args, 0, 0)

static napi_value from_number(napi_env env, double number) {
  napi_value value = 0;
  napi_create_double(env, number, &value);
  return value;
}

static double to_number(napi_env env, napi_value value) {
  double number = 0;
  napi_get_value_double(env, value, &number);
  return number;
}

static napi_value from_string(napi_env env, const char *text) {
  napi_value value = 0;
  napi_create_string_utf8(env, text, NAPI_WHOLE_STRING, &value);
  return value;
}

static napi_value from_pointer(napi_env env, const void *pointer) { return from_number(env, (size_t)pointer); }
static void *to_pointer(napi_env env, napi_value value) { return (void *)(size_t)to_number(env, value); }

static void *data_of(napi_env env, napi_value array) {
  void *data = 0;
  napi_get_typedarray_info(env, array, 0, 0, &data, 0, 0);
  return data;
}

static napi_value throw_error(napi_env env, const char *message) {
  napi_throw_error(env, 0, message);
  return 0;
}

/* A job that outlives the call that launched it, with all that must outlive its threads. */

typedef struct {
  Job *job;
  /* It wakes the event loop from any thread, and keeps the loop alive. */
  napi_threadsafe_function listener;
  uint32_t store_count;
  Reference stores[];
} Pending;

static void call_listener(void *pending) {
  napi_call_threadsafe_function(((Pending *)pending)->listener, 0, NAPI_NONBLOCKING);
}

static void free_pending(Pending *pending) {
  for (uint32_t k = 0; k < pending->store_count; k++) backing_store_release(&pending->stores[k]);
  if (pending->listener) napi_release_threadsafe_function(pending->listener, NAPI_RELEASE);
  free(pending);
}

/* Node calls this as a worker thread ends. Hooks run last first, so the listener still works. */
static void abandon(void *pending) {
  job_abandon(((Pending *)pending)->job);
  free_pending(pending);
}

static bool retain_arrays(napi_env env, Pending *pending, napi_value arrays, uint32_t count) {
  for (uint32_t k = 0; k < count; k++) {
    napi_value array, buffer;
    if (napi_get_element(env, arrays, k, &array) || napi_get_typedarray_info(env, array, 0, 0, 0, &buffer, 0)) return false;
    backing_store_retain(env, buffer, &pending->stores[pending->store_count++]);
  }
  return true;
}

/* Abandons the job if that fails, as it does in a worker that is being terminated. */
static Pending *new_pending(napi_env env, Job *job, napi_value arrays, napi_value listener) {
  uint32_t count;
  Pending *pending = 0;
  if (!napi_get_array_length(env, arrays, &count)) pending = calloc(1, sizeof(Pending) + count * sizeof(Reference));
  if (!pending) {
    job_abandon(job);
    return 0;
  }
  pending->job = job;
  napi_value name = from_string(env, "offload-ts");
  /* The arrays come first: making the listener runs async hooks, which may do anything. */
  if (!retain_arrays(env, pending, arrays, count) ||
      napi_create_threadsafe_function(env, listener, 0, name, 0, 1, 0, 0, 0, 0, &pending->listener) ||
      napi_add_env_cleanup_hook(env, abandon, pending)) {
    abandon(pending);
    return 0;
  }
  job_watch(job, call_listener, pending);
  return pending;
}

/* Exports. */

static napi_value export_set_limit(napi_env env, napi_callback_info call) {
  ARGUMENTS(1);
  pool_set_limit(to_number(env, args[0]));
  return 0;
}

static napi_value export_address_of(napi_env env, napi_callback_info call) {
  ARGUMENTS(1);
  return from_pointer(env, data_of(env, args[0]));
}

static napi_value from_submission(napi_env env, Outcome outcome, Job *job, napi_value arrays, napi_value listener) {
  if (outcome != RUNNING) return from_number(env, outcome);
  Pending *pending = new_pending(env, job, arrays, listener);
  return pending ? from_pointer(env, pending) : from_number(env, OUT_OF_MEMORY);
}

static napi_value export_launch(napi_env env, napi_callback_info call) {
  ARGUMENTS(3);
  Job *job = 0;
  Outcome outcome = pool_submit(data_of(env, args[0]), &job);
  return from_submission(env, outcome, job, args[1], args[2]);
}

static napi_value export_launch_chain(napi_env env, napi_callback_info call) {
  ARGUMENTS(4);
  Job *job = 0;
  Outcome outcome = pool_submit_chain(data_of(env, args[0]), data_of(env, args[3]), &job);
  return from_submission(env, outcome, job, args[1], args[2]);
}

static napi_value export_cancel(napi_env env, napi_callback_info call) {
  ARGUMENTS(1);
  job_cancel(((Pending *)to_pointer(env, args[0]))->job);
  return 0;
}

static napi_value export_collect(napi_env env, napi_callback_info call) {
  ARGUMENTS(2);
  Pending *pending = to_pointer(env, args[0]);
  Report *report = data_of(env, args[1]);
  job_collect(pending->job, report);
  if (report->outcome == RUNNING) return 0;
  napi_remove_env_cleanup_hook(env, abandon, pending);
  free_pending(pending);
  return 0;
}

static napi_value export_dlopen(napi_env env, napi_callback_info call) {
  ARGUMENTS(1);
  void *library = dlopen(data_of(env, args[0]), RTLD_NOW | RTLD_LOCAL);
  return library ? from_pointer(env, library) : throw_error(env, dlerror());
}

static napi_value export_dlsym(napi_env env, napi_callback_info call) {
  ARGUMENTS(2);
  return from_pointer(env, dlsym(to_pointer(env, args[0]), data_of(env, args[1])));
}

static napi_value export_dlclose(napi_env env, napi_callback_info call) {
  ARGUMENTS(1);
  dlclose(to_pointer(env, args[0]));
  return 0;
}

/* A null-terminated list of the C strings that fill an array. */
static char **split_strings(napi_env env, napi_value array) {
  size_t length = 0, count = 0;
  void *data;
  napi_get_typedarray_info(env, array, 0, &length, &data, 0, 0);
  char *text = data;
  for (size_t at = 0; at < length; at++) count += !text[at];
  char **strings = calloc(count + 1, sizeof *strings);
  for (size_t k = 0; strings && k < count; k++, text += strlen(text) + 1) strings[k] = text;
  return strings;
}

static napi_value export_spawn(napi_env env, napi_callback_info call) {
  ARGUMENTS(3);
  char **words = split_strings(env, args[0]), **environment = split_strings(env, args[1]);
  const char *problem = "out of memory";
  if (words && environment) {
    int error = spawn_program(words, environment, data_of(env, args[2]));
    problem = error ? strerror(error) : 0;
  }
  free(words);
  free(environment);
  return problem ? throw_error(env, problem) : 0;
}

static const struct { const char *name; napi_callback function; } EXPORTS[] = {
    {"setLimit", export_set_limit}, {"addressOf", export_address_of}, {"launch", export_launch},
    {"cancel", export_cancel},      {"collect", export_collect},      {"dlopen", export_dlopen},
    {"dlsym", export_dlsym},        {"dlclose", export_dlclose},      {"spawn", export_spawn},
    {"launchChain", export_launch_chain},
};

__attribute__((visibility("default"))) napi_value napi_register_module_v1(napi_env env, napi_value exports) {
  /* Node unloads a worker's addons with the worker, but the pool's threads live on. */
  Dl_info self;
  if (!dladdr(EXPORTS, &self) || !dlopen(self.dli_fname, RTLD_NOW | RTLD_NODELETE))
    return throw_error(env, "the thread pool's library could not be kept loaded");
  napi_value value = 0;
  for (size_t k = 0; k < sizeof EXPORTS / sizeof *EXPORTS; k++) {
    if (napi_create_function(env, EXPORTS[k].name, NAPI_WHOLE_STRING, EXPORTS[k].function, 0, &value)) return 0;
    napi_set_named_property(env, exports, EXPORTS[k].name, value);
  }
  napi_set_named_property(env, exports, "isa", from_string(env, ISA));
  napi_get_boolean(env, backing_store_init(env), &value);
  napi_set_named_property(env, exports, "retainsArrays", value);
  return exports;
}
