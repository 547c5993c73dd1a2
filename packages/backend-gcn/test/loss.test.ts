/** In AMD's runtime, `hsa_queue_destroy` and `hsa_shut_down` wait for the thread that reports errors. */
import { createRuntime } from "@offload-ts/core";
import { expect, test } from "vitest";
import { EVENT_TYPE, STATUS } from "../src/driver/constants.ts";
import { machine } from "./support/machine.ts";

/** A machine with two GPUs in use, and the ways in which its runtime reports errors. */
async function started() {
  const { runtime, named, plugin } = await machine([{ devices: [{ target: "gfx90a" }, { target: "gfx90a" }] }]);
  const use = async (device) => device.copy(device.alloc("i32", 1), new Int32Array(1));
  for (const device of runtime.devices) await use(device);
  const [[, agent, , , onQueueError]] = named("hsa_queue_create");
  const [[, onEvent]] = named("hsa_amd_register_system_event_handler");
  const expectLoss = () => expect(use(runtime.devices[0])).rejects.toMatchObject({ code: "DEVICE_LOST" });
  const fault = (type = EVENT_TYPE.MEMORY_FAULT_EVENT, at = agent) =>
    onEvent({ type, agent: at, address: 8, reasons: 1 });
  return { runtime, named, plugin, use, expectLoss, onQueueError, fault };
}

test("after a queue error, nothing waits for the runtime's thread while it may be waiting for us", async () => {
  const { runtime, named, expectLoss, onQueueError } = await started();
  const blockingCalls = () => named("hsa_queue_destroy").length + named("hsa_shut_down").length;
  onQueueError(STATUS.EXCEPTION);
  const beforeSecondReport = new Promise((resolve) => setImmediate(() => resolve(blockingCalls())));
  await expectLoss();
  expect(named("hsa_queue_inactivate")).not.toEqual([]);
  await runtime.close();
  expect([await beforeSecondReport, blockingCalls()]).toEqual([0, named("hsa_queue_create").length + 1]);
});

test("a queue that may have had a memory fault is never destroyed, which would not return", async () => {
  const { runtime, named, expectLoss, fault } = await started();
  expect(fault()).toBe(STATUS.SUCCESS);
  await expectLoss();
  await runtime.close();
  const [[, stopped]] = named("hsa_queue_inactivate");
  expect(named("hsa_queue_destroy").map(([, queue]) => queue)).not.toContain(stopped);
  expect(named("hsa_shut_down")).toHaveLength(1);
});

test("a hardware exception loses its device, and no event aborts the process but another library's fault", async () => {
  const { runtime, use, fault } = await started();
  const [first, second] = runtime.devices;
  expect(fault(EVENT_TYPE.MEMORY_ERROR_EVENT)).toBe(STATUS.SUCCESS);
  await use(first);
  expect(fault(EVENT_TYPE.HW_EXCEPTION_EVENT, 1)).toBe(STATUS.SUCCESS);
  expect(fault(EVENT_TYPE.MEMORY_FAULT_EVENT, 1)).toBe(STATUS.ERROR);
  expect(fault(EVENT_TYPE.HW_EXCEPTION_EVENT)).toBe(STATUS.SUCCESS);
  await expect(use(first)).rejects.toMatchObject({ code: "DEVICE_LOST", message: expect.stringMatching(/was reset/) });
  await use(second);
});

test("after a memory fault, a new runtime skips the plugin, whose work would hang", async () => {
  const { runtime, plugin, expectLoss, fault } = await started();
  fault();
  await expectLoss();
  await runtime.close();
  const { devices, skipped } = await createRuntime({ plugins: [plugin] });
  expect([devices.length, skipped[0]?.reason]).toEqual([0, expect.stringMatching(/faulted.*Start the program again/)]);
});
