// The calls that the binding does more than pass through, built against the real headers.
#include <hsa/hsa_ext_amd.h>
#include <pthread.h>
#include <string.h>

static uint64_t seen[16];
static hsa_queue_t queue = {.size = 64};
static void (*on_error)(hsa_status_t, hsa_queue_t *, void *);
static hsa_amd_system_event_callback_t on_event;

#define SAW(...) (memcpy(seen, (uint64_t[16]){__VA_ARGS__}, sizeof seen), HSA_STATUS_SUCCESS)

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags, void **out) {
  *out = seen;
  return SAW(pool.handle, bytes, flags);
}
hsa_status_t hsa_status_string(hsa_status_t status, const char **text) {
  *text = "HSA_STATUS_ERROR_EXCEPTION: It trapped.";
  return HSA_STATUS_SUCCESS;
}
hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data) {
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (uint64_t at = 1; at < 4 && !status; at++) status = visit((hsa_agent_t){at << 40}, data);
  return status;
}
hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void *), void *data) {
  return visit((hsa_isa_t){agent.handle + 1}, data);
}
hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *data) {
  return visit((hsa_amd_memory_pool_t){agent.handle + 2}, data);
}
hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
  strcpy(value, "gfx90a");
  return SAW(agent.handle, attribute);
}
hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents, const uint32_t *flags, const void *address) {
  return SAW(count, agents[count - 1].handle, (uint64_t)flags, (uint64_t)address);
}
hsa_status_t hsa_amd_memory_lock(void *host, size_t bytes, hsa_agent_t *agents, int count, void **out) {
  *out = (char *)host + 1;
  return SAW(*(char *)host, bytes, count, agents[count - 1].handle);
}
hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent, size_t bytes,
                                       uint32_t count, const hsa_signal_t *after, hsa_signal_t completion) {
  return SAW((uint64_t)to, to_agent.handle, (uint64_t)from, from_agent.handle, bytes, count, after ? after[count - 1].handle : 0, completion.handle);
}
hsa_status_t hsa_amd_svm_attributes_set(void *host, size_t bytes, hsa_amd_svm_attribute_pair_t *pairs, size_t count) {
  return SAW((uint64_t)host, bytes, count, pairs[count - 1].attribute, pairs[count - 1].value);
}
hsa_status_t hsa_signal_create(hsa_signal_value_t initial, uint32_t count, const hsa_agent_t *consumers, hsa_signal_t *out) {
  out->handle = 1ull << 46;
  return SAW(initial, count, (uint64_t)consumers);
}
hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) { return -1; }
hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *name, const hsa_agent_t *agent, hsa_executable_symbol_t *out) {
  out->handle = strlen(name);
  return SAW(executable.handle, agent->handle);
}
hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent, hsa_code_object_reader_t reader,
                                                   const char *options, hsa_loaded_code_object_t *loaded) {
  return SAW(executable.handle, agent.handle, reader.handle, (uint64_t)options, (uint64_t)loaded);
}
hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options) {
  return SAW(executable.handle, (uint64_t)options), HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
}
hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback, void *data) {
  on_event = callback;
  return HSA_STATUS_SUCCESS;
}
hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type, void (*callback)(hsa_status_t, hsa_queue_t *, void *),
                              void *data, uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **out) {
  on_error = callback;
  *out = &queue;
  return SAW(agent.handle, size, type, private_bytes, group_bytes);
}

// As in the real runtime, errors come from a thread of its own.
static void *fail(void *unused) {
  hsa_amd_event_t event = {HSA_AMD_GPU_MEMORY_FAULT_EVENT, {{{7}, 0x123456789000, HSA_AMD_MEMORY_FAULT_READ_ONLY}}};
  seen[0] = on_event(&event, 0);
  event.event_type = 1; // A hardware exception, which older headers lack.
  seen[1] = on_event(&event, 0);
  on_error(HSA_STATUS_ERROR_EXCEPTION, &queue, 0);
  return 0;
}
void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  pthread_t thread;
  pthread_create(&thread, 0, fail, 0);
  pthread_detach(thread);
}
