/** In AMD's runtime, `hsa_queue_destroy` and `hsa_shut_down` wait for the thread that reports errors. */
import { expect, test } from "vitest";
import { STATUS } from "../src/driver/constants.ts";
import { machine } from "./support/machine.ts";

/** A machine with two GPUs in use, and the ways in which its runtime reports errors. */
async function started() {
  const { runtime, named } = await machine([{ devices: [{ target: "gfx90a" }, { target: "gfx90a" }] }]);
  const use = async (device) => device.copy(device.alloc("i32", 1), new Int32Array(1));
  for (const device of runtime.devices) await use(device);
  const [[, agent, , , onQueueError]] = named("hsa_queue_create");
  const [[, onMemoryFault]] = named("hsa_amd_register_system_event_handler");
  const expectLoss = () => expect(use(runtime.devices[0])).rejects.toMatchObject({ code: "DEVICE_LOST" });
  return { runtime, named, expectLoss, onQueueError, fault: () => onMemoryFault({ agent, address: 8, reasons: 1 }) };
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
