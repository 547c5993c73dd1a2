import { parseTargetId } from "@offload-ts/backend-gcn/driver";
import { timingShape } from "@offload-ts/sim";
import * as z from "zod";
import { FAMILIES, type Processor } from "./isa/families.ts";

const GIB = 2 ** 30;

/** A device has each feature of its processor either on or off. Left out, it is off. */
const target = z.string().transform((text, context) => {
  const id = parseTargetId(text);
  const fail = (message: string): never => {
    context.addIssue({ code: "custom", message });
    return z.NEVER;
  };
  if (id === undefined) return fail('expected a target ID such as "gfx90a:sramecc+:xnack-"');
  if (!Object.hasOwn(FAMILIES, id.processor)) return fail(`expected one of ${Object.keys(FAMILIES).join(", ")}`);
  const processor = id.processor as Processor;
  const { features } = FAMILIES[processor];
  const foreign = (["sramecc", "xnack"] as const).find((name) => id[name] !== undefined && !features.includes(name));
  if (foreign !== undefined) return fail(`${processor} does not have the feature ${foreign}`);
  const setting = (name: "sramecc" | "xnack"): boolean | undefined =>
    features.includes(name) ? (id[name] ?? false) : undefined;
  return { processor, sramecc: setting("sramecc"), xnack: setting("xnack") };
});

const pool = z.strictObject({
  /** A kernarg pool is fine-grained too. */
  kind: z.enum(["coarse", "fine", "kernarg"]),
  bytes: z
    .int()
    .nonnegative()
    .default(4 * GIB),
  allocatable: z.boolean().default(true),
});

const device = z.strictObject({
  name: z.string().min(1).max(63).default("Simulated AMD GPU"),
  target: target.prefault("gfx90a"),
  computeUnits: z.int().min(1).max(1024).default(4),
  /** It is an APU. */
  integrated: z.boolean().default(false),
  /** Its link to the host carries atomics. */
  hostAtomics: z.boolean().default(true),
  pools: z
    .array(pool)
    .max(16)
    .prefault([{ kind: "coarse" }]),
  /** The queues on which it takes kernels. */
  queues: z.enum(["multi", "single", "none"]).default("multi"),
});

/** What one HSA runtime sees. */
const system = z.strictObject({
  devices: z.array(device).max(64),
  hostPools: z
    .array(pool)
    .max(16)
    .prefault([{ kind: "fine" }, { kind: "kernarg" }, { kind: "coarse" }]),
  /** Ordinary host memory can be opened to a GPU with the SVM attributes. */
  svm: z.boolean().default(true),
  /** It is open from the start, to APUs and to GPUs with xnack on. A real runtime says so if all GPUs have xnack on. */
  hostAccessible: z.boolean().default(false),
});

export const machineSchema = z.strictObject({
  version: z.literal(1, "expected 1: a later version needs a later simulator"),
  systems: z
    .array(system)
    .max(64)
    .prefault([
      {
        devices: ["gfx906", "gfx90a:sramecc+:xnack+", "gfx942:sramecc+", "gfx1030", "gfx1100"].map((target) => ({
          target,
        })),
      },
      {
        devices: [{ name: "Simulated MI300A", target: "gfx942:sramecc+:xnack+", integrated: true }],
        hostAccessible: true,
      },
      ...["gfx1103", "gfx1036", "gfx1151"].map((target) => ({
        devices: [{ name: "Simulated AMD APU", target, integrated: true }],
      })),
      { devices: ["gfx908:sramecc+", "gfx950:sramecc+", "gfx1201"].map((target) => ({ target })) },
    ]),
  ...timingShape,
});

export type MachineDescription = z.input<typeof machineSchema>;
export type MachineFacts = z.output<typeof machineSchema>;
export type SystemFacts = z.output<typeof system>;
export type DeviceFacts = z.output<typeof device>;
export type PoolFacts = z.output<typeof pool>;
