export * from "./over-driver.ts";
