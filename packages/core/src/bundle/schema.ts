import * as z from "zod/mini";
import { ELEMENT_TYPES } from "../checks.ts";
import { MAX_PARAM_RANK, SCALAR_TYPES } from "../data/declarations.ts";
import { areFieldTypes, type FieldTypes } from "../data/struct-layout.ts";

/** The index of a bundle. What came after version 1 is optional. It is made at need, since most programs load no bundle. */
export function indexSchema() {
  const size = z.int().check(z.nonnegative());
  const count = z.int().check(z.positive(), z.maximum(2 ** 16));
  const extents = z.tuple([size, size, size]);
  const param = z.union([
    z.object({ name: z.string(), array: z.literal(false), type: z.enum(SCALAR_TYPES) }),
    z.object({ name: z.string(), array: z.literal(true), type: z.enum(ELEMENT_TYPES) }),
  ]);
  const [name, element, fields] = [z.string(), z.enum(ELEMENT_TYPES), z.custom<FieldTypes>(areFieldTypes)];
  const declaration = z.union([
    z.object({ name, kind: z.literal("scalar"), type: z.enum(SCALAR_TYPES) }),
    z.object({ name, kind: z.literal("array"), type: element }),
    z.object({ name, kind: z.literal("shaped"), type: element, rank: z.int().check(z.gte(2), z.lte(MAX_PARAM_RANK)) }),
    z.object({ name, kind: z.enum(["struct", "structs"]), fields }),
  ]);
  const equality = z.union([z.object({ param: size, value: z.int() }), z.object({ param: size, sameAs: size })]);
  const part = z.union([
    z.string(),
    z.object({ value: z.enum(["bool", "i32", "u32", "i64", "u64", "f32", "f64"]) }),
    z.object({ lengthOf: size }),
  ]);
  const site = z.object({
    code: z.optional(z.enum(["BOUNDS", "OVERFLOW", "RACE", "THROWN", "UNINITIALIZED"])),
    parts: z.array(part),
    level: z.optional(z.enum(["warn", "error"])),
    place: z.string(),
  });
  const output = z.object({
    name: z.optional(z.string()),
    path: z.optional(z.array(z.union([z.string(), size])).check(z.maxLength(8))),
    empty: z.optional(z.string()),
    op: z.enum(["add", "mul", "min", "max", "and", "or", "xor"]),
    type: z.enum(["i32", "i64", "f32", "f64"]),
    boolean: z.optional(z.boolean()),
    split: z.optional(z.boolean()),
    canOverflow: z.optional(z.boolean()),
  });
  const variant = z.object({
    launches: z.object({
      axes: z.optional(size),
      disjoint: z.optional(z.readonly(z.array(z.readonly(z.tuple([size, size]))))),
      scalar: z.optional(size),
      range: extents,
      length: size,
      distinct: z.boolean(),
      aligned: z.boolean(),
      equalities: z.optional(z.array(equality)),
    }),
    description: z.object({
      access: z.array(z.enum(["none", "read", "readwrite"])),
      usesF64: z.boolean(),
      teamMemoryBytes: size,
      seeded: z.optional(z.boolean()),
      passes: z.optional(
        z.object({
          threads: z.tuple([count, count, count]),
          words: count,
          ordered: z.boolean(),
          reductions: z.array(size),
        }),
      ),
      canFault: z.boolean(),
      sites: z.array(site),
      outputs: z.array(output),
    }),
    images: z.array(
      z.object({
        format: z.string().check(z.refine((format) => format !== "" && format !== "ir")),
        /** Set for text in a plugin's own format. */
        text: z.optional(z.boolean()),
        target: z.optional(z.string()),
        offset: size,
        bytes: size,
        signature: z.looseObject({}),
      }),
    ),
  });
  const kernel = z.object({
    exportName: z.string(),
    name: z.string(),
    params: z.array(param),
    declarations: z.optional(z.array(declaration)),
    threads: z.optional(extents),
    variants: z.array(variant).check(z.minLength(1)),
  });
  return z.object({ kernels: z.array(kernel) });
}
