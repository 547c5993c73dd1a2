import { expect, it } from "vitest";
import { AddressSpace } from "../src/memory/address-space.ts";

it("finds only bytes that lie within one live allocation", () => {
  const space = new AddressSpace();
  const region = space.allocate("device", "x", 100);
  space.allocate("device", "y", 100);
  expect(space.find(region.address + 96, 4)).toEqual({ region, offset: 96 });
  expect([space.find(region.address + 97, 4), space.find(region.address - 1, 1), space.find(0, 0)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  space.free(region);
  expect(space.find(region.address, 1)).toBeUndefined();
});

it("blames a wild index on the allocation that it started from", () => {
  const space = new AddressSpace();
  const [, region] = ["x", "y", "z"].map((name) => space.allocate("device", name, 8));
  for (const offset of [-(2 ** 33), 2 ** 33]) expect(space.locate(region.address + offset)).toEqual({ region, offset });
});

it("remembers freed memory for a while, and then uses its address again", () => {
  const space = new AddressSpace();
  const addresses = Array.from({ length: 10_000 }, () => {
    const region = space.allocate("device", "x", 1);
    space.free(region);
    return region.address;
  });
  expect(new Set(addresses.slice(0, 2000)).size).toBe(2000);
  expect(new Set(addresses).size).toBeLessThan(3000);
});

it("gives each of the program's buffers one address", () => {
  const space = new AddressSpace();
  const buffer = new ArrayBuffer(8);
  expect(space.regionOf(buffer)).toBe(space.regionOf(buffer));
  expect(space.regionOf(buffer).address).not.toBe(space.regionOf(new ArrayBuffer(8)).address);
});
