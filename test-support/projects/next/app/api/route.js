import { probe } from "../../shared/probes.js";

export async function GET() {
  return new Response(await probe());
}
