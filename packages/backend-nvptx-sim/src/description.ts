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
  /** The unit in which managed memory migrates. */
  pageBytes: z
    .int()
    .min(4096)
    .refine((bytes) => Number.isInteger(Math.log2(bytes)), "expected a power of two")
    .default(65536),
  /** A kernel that has run for longer is stopped, as a display's watchdog would stop it. */
  kernelTimeoutMs: z.number().positive().optional(),
  /** How long kernels that spin on one another are left for the host to release them. */
  deadlockMs: z.number().nonnegative().default(2000),
});

export const faultSchema = z.strictObject({
  kind: z.enum(["out-of-memory", "lost-device"]),
  device: z.int().nonnegative().default(0),
  /** How many allocations, or launches, succeed first. */
  after: z.int().nonnegative().default(0),
  /** How many then fail. */
  times: z.int().positive().default(1),
});

export type MachineDescription = z.input<typeof machineSchema>;
export type Fault = z.input<typeof faultSchema>;
export type MachineFacts = z.output<typeof machineSchema>;
export type DeviceFacts = z.output<typeof device>;
export type PlannedFault = z.output<typeof faultSchema>;
