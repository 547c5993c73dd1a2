/**
 * How `wmma` spreads a matrix over the registers of a warp. PTX leaves that unspecified, so these are Hopper's layouts;
 * those of `mma` are the ISA's. Each is linear in the bits of the lane and of the element's position in the lane's registers.
 */
export type Role = "a" | "b" | "c";
export type ElementName = "f16" | "bf16" | "tf32" | "f32" | "f64" | "s8" | "u8" | "s32";

export const SHAPES = ["m16n16k16", "m8n32k16", "m32n8k16", "m16n16k8", "m8n8k4"] as const;
export const MMA_SHAPES = ["m16n8k8", "m16n8k16"] as const;

/**
 * By the role, the shape and the types: what each bit adds, from the lowest of the lane to the highest of the position.
 * "r8" is 8 rows, "c2" is 2 columns, and "-" is nothing, where the registers hold an element more than once.
 */
const LAYOUTS: Readonly<Record<string, string>> = {
  "a m16n16k16 f16": "c2 c4 r1 r2 r4 c1 r8 c8 -",
  "a m16n16k16 bf16": "c2 c4 r1 r2 r4 c1 r8 c8",
  "a m16n16k16 s8 u8": "c4 c8 r1 r2 r4 c1 c2 r8",
  "b m16n16k16 f16": "r2 r4 c1 c2 c4 r1 r8 c8 -",
  "b m16n16k16 bf16": "r2 r4 c1 c2 c4 r1 r8 c8",
  "b m16n16k16 s8 u8": "r4 r8 c1 c2 c4 r1 r2 c8",
  "c m16n16k16 f16 f32 s32": "c2 c4 r1 r2 r4 c1 r8 c8",

  "a m8n32k16 f16": "c2 c4 r1 r2 r4 c1 c8 - -",
  "a m8n32k16 bf16": "c2 c4 r1 r2 r4 c1 c8",
  "a m8n32k16 s8 u8": "c4 c8 r1 r2 r4 c1 c2",
  "b m8n32k16 f16 bf16": "r2 r4 c1 c2 c4 r1 c8 r8 c16",
  "b m8n32k16 s8 u8": "r4 r8 c1 c2 c4 r1 r2 c8 c16",
  "c m8n32k16 f16 f32 s32": "r2 r4 c1 c2 c4 r1 c8 c16",

  "a m32n8k16 f16 bf16": "c2 c4 r1 r2 r4 c1 r8 c8 r16",
  "a m32n8k16 s8 u8": "c4 c8 r1 r2 r4 c1 c2 r8 r16",
  "b m32n8k16 f16": "r2 r4 c1 c2 c4 r1 r8 - -",
  "b m32n8k16 bf16": "r2 r4 c1 c2 c4 r1 r8",
  "b m32n8k16 s8 u8": "r4 r8 c1 c2 c4 r1 r2",
  "c m32n8k16 f16 f32 s32": "c2 c4 r1 r2 r4 c1 r8 r16",

  "a m16n16k8 tf32": "c1 c2 r1 r2 r4 r8 c4",
  "b m16n16k8 tf32": "r1 r2 c1 c2 c4 r4 c8",
  "c m16n16k8 f32": "c2 c4 r1 r2 r4 c1 r8 c8",

  "a m8n8k4 f64": "c1 c2 r1 r2 r4",
  "b m8n8k4 f64": "r1 r2 c1 c2 c4",
  "c m8n8k4 f64": "c2 c4 r1 r2 r4 c1",

  "a m16n8k8 f16 bf16": "c2 c4 r1 r2 r4 c1 r8",
  "b m16n8k8 f16 bf16": "r2 r4 c1 c2 c4 r1",
  "c m16n8k8 f32": "c2 c4 r1 r2 r4 c1 r8",

  "a m16n8k16 f16 bf16": "c2 c4 r1 r2 r4 c1 r8 c8",
  "b m16n8k16 f16 bf16": "r2 r4 c1 c2 c4 r1 r8",
  "c m16n8k16 f32": "c2 c4 r1 r2 r4 c1 r8",
};

/** One matrix of one shape and type. */
export class Fragment {
  readonly role: Role;
  readonly shape: string;
  readonly type: ElementName;
  readonly elementBytes: number;
  /** The elements that each lane has. */
  readonly count: number;
  readonly rows: number;
  readonly columns: number;
  private readonly rowSteps: readonly number[];
  private readonly columnSteps: readonly number[];

  constructor(role: Role, shape: string, type: ElementName, layout: string) {
    const steps = layout.split(" ");
    const along = (axis: string): number[] => steps.map((step) => (step[0] === axis ? Number(step.slice(1)) : 0));
    [this.role, this.shape, this.type] = [role, shape, type];
    [this.rowSteps, this.columnSteps] = [along("r"), along("c")];
    this.elementBytes = Number(/\d+/.exec(type)![0]) / 8;
    this.count = 2 ** steps.length / 32;
    this.rows = 1 + combine(this.rowSteps, -1);
    this.columns = 1 + combine(this.columnSteps, -1);
  }

  /** Where an element is in a matrix whose rows, or else columns, are `stride` elements apart. */
  indexOf(lane: number, position: number, isRowMajor: boolean, stride: number): number {
    const bits = lane | (position << 5);
    const [row, column] = [combine(this.rowSteps, bits), combine(this.columnSteps, bits)];
    return isRowMajor ? row * stride + column : column * stride + row;
  }
}

function combine(steps: readonly number[], bits: number): number {
  return steps.reduce((sum, step, bit) => sum + step * ((bits >> bit) & 1), 0);
}

export const FRAGMENTS: readonly Fragment[] = Object.entries(LAYOUTS).flatMap(([key, layout]) => {
  const [role, shape, ...types] = key.split(" ");
  return types.map((type) => new Fragment(role as Role, shape!, type as ElementName, layout));
});
