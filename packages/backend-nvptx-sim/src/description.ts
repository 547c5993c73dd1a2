import { timingShape } from "@offload-ts/sim";
import * as z from "zod";

const MIB = 2 ** 20;

const device = z.strictObject({
  name: z.string().min(1).default("Simulated NVIDIA GPU"),
  architecture: z
    .string()
    .regex(/^sm_\d{2,3}$/, 'expected a name such as "sm_90"')
    .default("sm_90"),
  multiprocessors: z.int().min(1).max(1024).default(8),
  memoryBytes: z
    .int()
    .positive()
    .default(4096 * MIB),
  /** For `malloc` in kernels. */
  heapBytes: z
    .int()
    .nonnegative()
    .default(8 * MIB),
  integrated: z.boolean().default(false),
  pageableAccess: z.boolean().default(false),
  managed: z.boolean().default(true),
});

export const machineSchema = z.strictObject({
  version: z.literal(1, "expected 1: a later version needs a later simulator"),
  devices: z
    .array(device)
    .max(64)
    .prefault([
      { name: "Simulated discrete NVIDIA GPU" },
      { name: "Simulated integrated NVIDIA GPU", architecture: "sm_87", integrated: true, pageableAccess: true },
    ]),
  ...timingShape,
});

export type MachineDescription = z.input<typeof machineSchema>;
export type MachineFacts = z.output<typeof machineSchema>;
export type DeviceFacts = z.output<typeof device>;
