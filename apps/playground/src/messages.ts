/** What the page and its worker say to each other. */

export type DeviceName = "webgpu" | "wasm" | "simulator";

export interface RunRequest {
  readonly type: "run";
  readonly source: string;
  readonly device: DeviceName;
  /** The picture's width and height. */
  readonly size: number;
  /** False for a sample as it comes, which is known to end. */
  readonly isEdited: boolean;
}

export type Request = RunRequest | { readonly type: "survey" };

export interface Survey {
  /** The device that a program would get by default. */
  readonly preferred: DeviceName;
  /** Why each missing device is missing. */
  readonly missing: Partial<Record<DeviceName, string>>;
}

export type Language = "wgsl" | "ptx" | "c";

/** A kernel's generated code. Where a target cannot have the kernel, its text is a comment that says why. */
export interface Listing extends Record<Language, string> {
  readonly kernel: string;
}

/** A place in the editor. Both count from 1. */
export interface Place {
  readonly line: number;
  readonly column?: number | undefined;
  /** What happened here, where a failure lists several findings. */
  readonly summary?: string | undefined;
}

export interface Failure {
  /** An `OffloadError`'s code, or another error's name. */
  readonly kind: string;
  readonly message: string;
  readonly places: readonly Place[];
}

export interface Timing {
  readonly bestMilliseconds: number;
  readonly runs: number;
}

/** A run sends these as it goes, and ends with `done` or `failed`. */
export type Reply =
  | { readonly type: "survey"; readonly survey: Survey }
  | { readonly type: "status" | "log"; readonly text: string }
  | { readonly type: "picture"; readonly image: ImageData; readonly device: string; readonly milliseconds: number }
  | { readonly type: "listings"; readonly listings: readonly Listing[] }
  | { readonly type: "timed"; readonly timing: Timing }
  | { readonly type: "compared"; readonly timing: Timing; readonly differingPixels: number }
  | { readonly type: "note"; readonly text: string }
  | { readonly type: "failed"; readonly failure: Failure }
  | { readonly type: "done" };
