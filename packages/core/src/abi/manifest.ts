import * as z from "zod";

const count = z.int().positive();

const limits = z.object({
  threadsPerTeam: count.describe("The most threads in one team"),
  teamSize: z.tuple([count, count, count]).describe("The most threads along x, y and z"),
  teams: z.tuple([count, count, count]).describe("The most teams along x, y and z"),
  teamMemoryBytes: z.int().nonnegative().describe("The memory that one team can share"),
  arrayBytes: count.describe("The largest array that a kernel can be given"),
});

const memory = z.object({
  integrated: z.boolean().describe("The device and the host use the same physical memory"),
  pageableAccess: z.boolean().describe("The device can follow an ordinary host pointer"),
  managed: z.boolean().describe("It has memory that migrates by itself, which the host may touch while kernels run"),
  pinned: z.boolean().describe("It can allocate host memory that copies faster"),
  unifiedAddress: z
    .boolean()
    .optional()
    .describe("Its addresses and the host's are in one space; pageableAccess and managed each imply that"),
});

/** Facts about a plugin's devices. It holds no decisions: core makes those. */
export const manifestSchema = z.object({
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]*$/)
    .describe("The plugin's short name, as selectors spell it"),
  kind: z.enum(["cpu", "gpu"]),
  architecture: z.string().min(1).describe('What follows the colon in a selector: "native", "sm_90", "gfx90a"'),
  description: z.string().default("").describe("The device's name, for people"),
  simulated: z.boolean().default(false).describe("Software stands in for the hardware"),
  imageFormats: z.array(z.string().min(1)).describe('The images that it loads; "ir" is the compiler\'s own output'),
  numberTypes: z.array(z.enum(["f32", "f64"])).min(1),
  subgroupWidth: count.describe("How many threads run in step"),
  limits,
  memory,
});

export type Manifest = z.output<typeof manifestSchema>;
export type ManifestInput = z.input<typeof manifestSchema>;

/** What one device changes in its plugin's manifest. */
export type ManifestRefinement = Partial<Omit<ManifestInput, "name" | "limits" | "memory">> & {
  limits?: Partial<Manifest["limits"]>;
  memory?: Partial<Manifest["memory"]>;
};
