export { type CallOptions, joinWorld, type Message, type MessageOptions, type World } from "./world.ts";
