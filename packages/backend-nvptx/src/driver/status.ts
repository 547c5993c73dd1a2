import type { ErrorCode } from "@offload-ts/core";
import { OffloadError } from "@offload-ts/core/plugin";
import type { CudaDriver, Out, Status } from "./api.ts";
import { STATUS } from "./constants.ts";

interface Meaning {
  readonly code: ErrorCode;
  readonly statuses: readonly Status[];
  readonly advice: string;
}

const MEANINGS: readonly Meaning[] = [
  {
    code: "OUT_OF_MEMORY",
    statuses: [STATUS.OUT_OF_MEMORY],
    advice: "Free or unmap some arrays, or work in smaller parts.",
  },
  {
    code: "NO_DEVICE",
    statuses: [STATUS.NO_DEVICE, STATUS.STUB_LIBRARY, STATUS.DEVICE_UNAVAILABLE, STATUS.SYSTEM_DRIVER_MISMATCH],
    advice: "Check that nvidia-smi lists a free GPU, and that CUDA_VISIBLE_DEVICES does not hide it.",
  },
  {
    code: "IMAGE",
    statuses: [
      STATUS.INVALID_IMAGE,
      STATUS.NO_BINARY_FOR_GPU,
      STATUS.INVALID_PTX,
      STATUS.INVALID_SOURCE,
      STATUS.SHARED_OBJECT_SYMBOL_NOT_FOUND,
    ],
    advice: "Build the image again for this GPU.",
  },
  {
    code: "IMAGE",
    statuses: [STATUS.UNSUPPORTED_PTX_VERSION],
    advice: "Update the NVIDIA driver, or give a cubin or PTX from an older toolkit.",
  },
  {
    // After any of these the driver fails every call in the context.
    code: "DEVICE_LOST",
    statuses: [
      STATUS.DEINITIALIZED,
      STATUS.ECC_UNCORRECTABLE,
      STATUS.NVLINK_UNCORRECTABLE,
      STATUS.CONTAINED,
      STATUS.ILLEGAL_ADDRESS,
      STATUS.LAUNCH_TIMEOUT,
      STATUS.CONTEXT_IS_DESTROYED,
      STATUS.ASSERT,
      STATUS.HARDWARE_STACK_ERROR,
      STATUS.ILLEGAL_INSTRUCTION,
      STATUS.MISALIGNED_ADDRESS,
      STATUS.INVALID_ADDRESS_SPACE,
      STATUS.INVALID_PC,
      STATUS.LAUNCH_FAILED,
      STATUS.TENSOR_MEMORY_LEAK,
      STATUS.MPS_CLIENT_TERMINATED,
      STATUS.EXTERNAL_DEVICE,
    ],
    advice:
      "The GPU cannot be used again in this process. If an unchecked kernel or an image from elsewhere was running, " +
      "look for its fault with `offload check`.",
  },
];

/** The one place where a driver's status becomes an error. `call` says what was asked; `log` is the driver's own. */
export function statusError(driver: CudaDriver, status: Status, call: string, log = ""): OffloadError {
  const name: Out<string> = ["an unknown status"];
  const text: Out<string> = ["the driver has no words for it"];
  if (driver.cuGetErrorName(status, name) !== STATUS.SUCCESS) name[0] = "an unknown status";
  else driver.cuGetErrorString(status, text);
  const meaning = MEANINGS.find(({ statuses }) => statuses.includes(status));
  const summary = `${call} failed with ${name[0]} (${status}): ${text[0]}. ${meaning?.advice ?? ""}`.trimEnd();
  return new OffloadError(meaning?.code ?? "DRIVER", `${summary}\n${log}`.trimEnd());
}
