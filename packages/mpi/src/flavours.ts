/** How the two families of MPI spell the same handles. Their functions agree; their constants do not. */
import type { HalfType } from "@offload-ts/core/internal";
import type { ElementType } from "@offload-ts/core/plugin";

/** MPICH and its relatives (Intel MPI, MVAPICH, Cray MPICH) use integers; Open MPI uses the addresses of symbols. */
export const HANDLES = {
  MPI_COMM_WORLD: [0x44000000, "ompi_mpi_comm_world"],
  MPI_INFO_NULL: [0x1c000000, "ompi_mpi_info_null"],
  MPI_ERRORS_RETURN: [0x54000001, "ompi_mpi_errors_return"],
  MPI_FLOAT: [0x4c00040a, "ompi_mpi_float"],
  MPI_DOUBLE: [0x4c00080b, "ompi_mpi_double"],
  MPI_INT8_T: [0x4c000137, "ompi_mpi_int8_t"],
  MPI_INT16_T: [0x4c000238, "ompi_mpi_int16_t"],
  MPI_INT32_T: [0x4c000439, "ompi_mpi_int32_t"],
  MPI_INT64_T: [0x4c00083a, "ompi_mpi_int64_t"],
  MPI_UINT8_T: [0x4c00013b, "ompi_mpi_uint8_t"],
  MPI_UINT16_T: [0x4c00023c, "ompi_mpi_uint16_t"],
  MPI_UINT32_T: [0x4c00043d, "ompi_mpi_uint32_t"],
  MPI_UINT64_T: [0x4c00083e, "ompi_mpi_uint64_t"],
  MPI_MAX: [0x58000001, "ompi_mpi_op_max"],
  MPI_MIN: [0x58000002, "ompi_mpi_op_min"],
  MPI_SUM: [0x58000003, "ompi_mpi_op_sum"],
  MPI_PROD: [0x58000004, "ompi_mpi_op_prod"],
  MPI_BAND: [0x58000006, "ompi_mpi_op_band"],
  MPI_BOR: [0x58000008, "ompi_mpi_op_bor"],
  MPI_BXOR: [0x5800000a, "ompi_mpi_op_bxor"],
} as const;

export type HandleName = keyof typeof HANDLES;

/** In MPICH, then in Open MPI. */
export const NUMBERS = { MPI_IN_PLACE: [-1, 1], MPI_COMM_TYPE_SHARED: [1, 0], MPI_THREAD_FUNNELED: [1, 1] } as const;

/** More than an `MPI_Status` or an error's text takes in either. */
export const STATUS_BYTES = 64;
export const TEXT_BYTES = 1024;

/** The least that the standard allows for `MPI_TAG_UB`. */
export const MAX_TAG = 32767;

/** MPI has no reals of 16 bits. */
export const DATATYPES: Readonly<Record<Exclude<ElementType, HalfType>, HandleName>> = {
  f32: "MPI_FLOAT",
  f64: "MPI_DOUBLE",
  i32: "MPI_INT32_T",
  u32: "MPI_UINT32_T",
  i16: "MPI_INT16_T",
  u16: "MPI_UINT16_T",
  i8: "MPI_INT8_T",
  u8: "MPI_UINT8_T",
  u8c: "MPI_UINT8_T",
  i64: "MPI_INT64_T",
  u64: "MPI_UINT64_T",
};

export const OPERATORS = {
  "+": "MPI_SUM",
  "*": "MPI_PROD",
  min: "MPI_MIN",
  max: "MPI_MAX",
  "&": "MPI_BAND",
  "|": "MPI_BOR",
  "^": "MPI_BXOR",
} as const;

export type Operator = keyof typeof OPERATORS;
