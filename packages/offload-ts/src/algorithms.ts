export * from "@offload-ts/algorithms";
