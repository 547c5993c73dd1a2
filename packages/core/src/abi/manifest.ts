import * as z from "zod/mini";

function about<Schema extends z.ZodMiniType>(description: string, schema: Schema): Schema {
  return schema.check(z.describe(description));
}

const count = z.int().check(z.positive());
const text = z.string().check(z.minLength(1));
const counts = z.tuple([count, count, count]);

const limits = z.object({
  threadsPerTeam: about("The most threads in one team", count),
  teamSize: about("The most threads along x, y and z", counts),
  teams: about("The most teams along x, y and z", counts),
  teamMemoryBytes: about("The memory that one team can share", z.int().check(z.nonnegative())),
  arrayBytes: about("The largest array that a kernel can be given", count),
});

const memory = z.object({
  integrated: about("The device and the host use the same physical memory", z.boolean()),
  pageableAccess: about("The device can follow an ordinary host pointer", z.boolean()),
  managed: about("It has memory that migrates by itself, which the host may touch while kernels run", z.boolean()),
  pinned: about("It can allocate host memory that copies faster", z.boolean()),
  unifiedAddress: about(
    "Its addresses and the host's are in one space; pageableAccess and managed each imply that",
    z.optional(z.boolean()),
  ),
});

/** Facts about a plugin's devices. It holds no decisions: core makes those. */
export const manifestSchema = z.object({
  name: about("The plugin's short name, as selectors spell it", z.string().check(z.regex(/^[a-z][a-z0-9-]*$/))),
  kind: z.enum(["cpu", "gpu"]),
  architecture: about('What follows the colon in a selector: "native", "sm_90", "gfx90a:xnack+"', text),
  description: about("The device's name, for people", z._default(z.string(), "")),
  simulated: about("Software stands in for the hardware", z._default(z.boolean(), false)),
  imageFormats: about('The images that it loads; "ir" is the compiler\'s own output', z.array(text)),
  numberTypes: z.array(z.enum(["f32", "f64"])).check(z.minLength(1)),
  subgroupWidth: about("How many threads run in step", count),
  cooperativeLaunch: about(
    "It can keep all the teams of a launch resident, so that they can wait for one another",
    z.optional(z.boolean()),
  ),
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
