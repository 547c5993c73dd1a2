/** The kernels that a code object's metadata note describes. */
import { decode } from "@msgpack/msgpack";
import { type EntryParam, typeNamed } from "@offload-ts/backend-kit/gpu";
import * as z from "zod/mini";
import { malformed } from "./code-object.ts";

/** Far above any kernel's, and small enough to allocate. */
const MAX_ARGUMENT_BYTES = 2 ** 20;
const MAX_LIST_LENGTH = 2 ** 16;

const size = z.uint32();

const argumentSchema = z.object({
  ".offset": size,
  ".size": size,
  ".value_kind": z.string(),
  /** In OpenCL C only. */
  ".type_name": z.optional(z.string()),
  ".actual_access": z.optional(z.string()),
  ".pointee_align": z.optional(size),
});

const kernelSchema = z.object({
  ".name": z.string(),
  ".symbol": z.string(),
  ".kind": z._default(z.enum(["normal", "init", "fini"]), "normal"),
  ".args": z._default(z.array(argumentSchema), []),
  ".kernarg_segment_size": size.check(z.lte(MAX_ARGUMENT_BYTES)),
  ".group_segment_fixed_size": size,
  ".private_segment_fixed_size": size,
  ".max_flat_workgroup_size": size,
  ".vgpr_count": z.optional(size),
  ".sgpr_count": z.optional(size),
  ".reqd_workgroup_size": z.optional(z.tuple([size, size, size])),
  ".uses_dynamic_stack": z._default(z.boolean(), false),
});

const metadataSchema = z.object({ "amdhsa.kernels": z._default(z.array(kernelSchema), []) });

export type ArgumentMetadata = z.output<typeof argumentSchema>;
export type KernelMetadata = z.output<typeof kernelSchema>;

/** Throws `IMAGE`. */
export function readKernels(note: Uint8Array): KernelMetadata[] {
  let decoded: unknown;
  try {
    decoded = decode(note, { maxArrayLength: Math.min(note.length, MAX_LIST_LENGTH) });
  } catch (error) {
    throw malformed(`its metadata is not MessagePack (${(error as Error).message})`);
  }
  const parsed = metadataSchema.safeParse(decoded);
  if (!parsed.success)
    throw malformed(`its metadata has a bad value at ${JSON.stringify(parsed.error.issues[0]!.path.join("/"))}`);
  const kernels = parsed.data["amdhsa.kernels"];
  for (const kernel of kernels) {
    if (kernel[".args"].some((arg) => arg[".offset"] + arg[".size"] > kernel[".kernarg_segment_size"])) {
      throw malformed(`an argument of ${JSON.stringify(kernel[".name"])} lies outside its argument segment`);
    }
    if (kernel[".args"].some((arg) => isLocalPointer(arg) && arg[".size"] !== 4)) {
      throw malformed(`a local pointer of ${JSON.stringify(kernel[".name"])} does not have 32 bits`);
    }
  }
  return kernels;
}

/** Whether the plugin gives this argument, and not the user. */
export function isSupplied({ ".value_kind": kind }: ArgumentMetadata): boolean {
  return kind.startsWith("hidden_");
}

export function isLocalPointer({ ".value_kind": kind }: ArgumentMetadata): boolean {
  return kind === "dynamic_shared_pointer";
}

/** The parameters that the user gives. Only OpenCL C records the names of their types. */
export function paramsOf({ ".args": args }: KernelMetadata): EntryParam[] {
  return args
    .filter((arg) => !isSupplied(arg))
    .map(({ ".offset": offset, ".size": bytes, ".value_kind": kind, ".type_name": type = "", ...rest }) => {
      const named = typeNamed(type);
      if (kind === "by_value") return { offset, bytes, ...named };
      if (kind === "dynamic_shared_pointer") return { offset, bytes, kind: "local" };
      if (kind !== "global_buffer") return { offset, bytes, kind: "handle" };
      const written = rest[".actual_access"] === "write_only";
      return { offset, bytes, kind: "pointer", element: named.element, written };
    });
}
