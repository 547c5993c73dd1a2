export { type ErrorCode, OffloadError } from "./errors.ts";
