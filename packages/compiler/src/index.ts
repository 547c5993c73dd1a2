export { helper } from "./frontend/uses.ts";
