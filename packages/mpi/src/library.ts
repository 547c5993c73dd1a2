/** Finds the MPI that launched this process, and binds it. */
import { OffloadError } from "@offload-ts/core/plugin";
import koffi from "koffi";
import { HANDLES, type HandleName, NUMBERS, TEXT_BYTES } from "./flavours.ts";
import { librariesFor } from "./launcher.ts";

/** The parameters of each function, which all return a status. A `handle` is an `int` or a pointer, by the flavour. */
export const PROTOTYPES = {
  MPI_Init_thread: "void *, void *, int, void *",
  MPI_Finalize: "",
  MPI_Abort: "handle, int",
  MPI_Error_string: "int, void *, void *",
  MPI_Comm_rank: "handle, void *",
  MPI_Comm_size: "handle, void *",
  MPI_Comm_dup: "handle, void *",
  MPI_Comm_split_type: "handle, int, int, handle, void *",
  MPI_Comm_set_errhandler: "handle, handle",
  MPI_Isend: "void *, int, handle, int, int, handle, void *",
  MPI_Irecv: "void *, int, handle, int, int, handle, void *",
  MPI_Ibarrier: "handle, void *",
  MPI_Ibcast: "void *, int, handle, int, handle, void *",
  MPI_Iallreduce: "intptr_t, void *, int, handle, handle, handle, void *",
  MPI_Test: "void *, void *, void *",
  MPI_Get_count: "void *, handle, void *",
} as const;

export type Call = keyof typeof PROTOTYPES;

export interface Library {
  readonly path: string;
  handle(name: HandleName): number;
  number(name: keyof typeof NUMBERS): number;
  /** Throws `DRIVER` with MPI's own words. `purpose` says what was being done. */
  call(purpose: string, name: Call, ...args: unknown[]): void;
}

function bind(path: string): Library {
  // Open MPI's own plugins look for its symbols in the process.
  const library = koffi.load(path, { global: true });
  const symbol = (name: string): number => Number(koffi.address(library.symbol(name)));
  let flavour: 0 | 1 = 1;
  try {
    symbol(HANDLES.MPI_COMM_WORLD[1]);
  } catch {
    flavour = 0;
  }
  const handles = new Map(
    Object.entries(HANDLES).map(([name, [integer, symbolName]]) => [name, flavour ? symbol(symbolName) : integer]),
  );
  const functions = new Map(
    Object.entries(PROTOTYPES).map(([name, params]) => [
      name,
      library.func(`int ${name}(${params.replaceAll("handle", flavour ? "uintptr_t" : "int")})`),
    ]),
  );
  return {
    path,
    handle: (name) => handles.get(name)!,
    number: (name) => NUMBERS[name][flavour],
    call(purpose, name, ...args) {
      const status: number = functions.get(name)!(...args);
      if (status === 0) return;
      const [text, length] = [Buffer.alloc(TEXT_BYTES), new Int32Array(1)];
      functions.get("MPI_Error_string")!(status, text, length);
      throw new OffloadError(
        "DRIVER",
        `${purpose} failed: ${name} gave error ${status}, ${text.toString("utf8", 0, length[0])}`,
      );
    },
  };
}

export function openLibrary(): Library {
  // As it loads, UCX otherwise patches libc and moves the heap's end, which now and then crashes a process with threads.
  process.env.UCX_MEM_EVENTS ??= "no";
  const problems: string[] = [];
  for (const path of librariesFor(process.env, process.platform)) {
    try {
      return bind(path);
    } catch (error) {
      problems.push(`${path}: ${(error as Error).message}`);
    }
  }
  throw new OffloadError(
    "NO_DEVICE",
    "No MPI library was found. Install MPICH or Open MPI (on Debian, `apt install mpich` or `apt install openmpi-bin`), " +
      `load your cluster's MPI module, or name the library in OFFLOAD_MPI_LIB.\n${problems.join("\n")}`,
  );
}
