import { createRuntime, OffloadError } from "../../src/index.ts";
import { ARRAY_CLASSES } from "../../src/plugin.ts";
import { FAULT, turn } from "./kernels.ts";

export const MEMORY = {
  shared: { integrated: true, pageableAccess: true, managed: false, pinned: false },
  managed: { integrated: false, pageableAccess: false, managed: true, pinned: true },
  discrete: { integrated: false, pageableAccess: false, managed: false, pinned: true },
};

export const POISON = 0xab;

/**
 * A strict plugin for `fakeKernel`s. It notes in `violations` each broken promise of the ABI, counts what is `live`,
 * and does each piece of work after `delay()` turns of the event loop, or after the promise that `delay` gives.
 */
export function fakePlugin(options = {}) {
  const { streams = false, mode = "discrete", delay = () => 0, capacity = Infinity, extras = true } = options;
  const live = { device: 0, memory: 0, bytes: 0, module: 0, stream: 0, event: 0, graph: 0, host: 0 };
  const calls = [];
  const violations = [];
  const expectThat = (holds, rule) => holds || violations.push(rule);

  function later(work) {
    const wait = delay();
    if (wait === 0) return work();
    return (async () => {
      if (typeof wait !== "number") await wait;
      else for (let turns = 0; turns < wait; turns++) await turn();
      work();
    })();
  }

  /** Does work on these allocations in the stream's order. */
  function submit(stream, spans, work) {
    for (const { memory, offset, bytes } of spans) {
      expectThat(!memory.freed, "use after free");
      expectThat(bytes > 0 && offset >= 0 && offset + bytes <= memory.buffer.byteLength, "span out of range");
      memory.users++;
    }
    const run = () =>
      later(() => {
        for (const { memory } of spans) memory.users--;
        work();
      });
    if (!streams) return run();
    append(stream, run);
  }

  function append(stream, run) {
    const tail = stream.tail === undefined ? run() : stream.tail.then(run);
    stream.tail = tail;
    tail?.then(() => {
      if (stream.tail === tail) stream.tail = undefined;
    });
  }

  function transfer(stream, spans, work) {
    expectThat(!stream?.unverified, "other work behind a launch that can fault");
    return submit(stream, spans, work);
  }

  const bytesOf = ({ memory, offset, bytes }) => new Uint8Array(memory.buffer, offset, bytes);

  function argumentOf({ array, type }, value) {
    if (!array) return value;
    if (value.span === undefined) return value.host;
    return new ARRAY_CLASSES[type](value.span.memory.buffer, value.span.offset, value.length);
  }

  function execute(module, launch, stream) {
    const { entry, range, args, report } = launch;
    if (stream?.faulted) return;
    const values = Object.fromEntries(entry.params.map((param, i) => [param.name, argumentOf(param, args[i])]));
    if (launch.signal?.aborted) {
      // It was stopped half way.
      for (const [at, access] of entry.access.entries()) {
        if (access === "readwrite") values[entry.params[at].name]?.fill(-666);
      }
      return;
    }
    const body = entry.program?.ir ?? module.image.data;
    const result = body(values, range[0] * range[1] * range[2], launch, module);
    if (result === FAULT) {
      if (stream) stream.faulted = true;
      report.fault(0, 0, 0);
    } else if (result !== undefined) report.partials([Float64Array.of(result)]);
    return result;
  }

  function repeat(to, pattern) {
    const bytes = bytesOf(to);
    for (let i = 0; i < bytes.length; i++) bytes[i] = pattern[i % pattern.length];
  }

  function hostAllocation(bytes) {
    live.host++;
    return { buffer: new ArrayBuffer(bytes + 256), byteOffset: 256, release: () => live.host-- };
  }

  const required = {
    scan: () => options.found ?? [{}],
    start: () => ({ id: ++live.device }),
    stop() {
      live.device--;
    },
    load(_, image) {
      live.module++;
      return { image, variables: { counter: { buffer: new ArrayBuffer(8), users: 0 } } };
    },
    unload() {
      live.module--;
    },
    alloc(_, bytes) {
      expectThat(bytes > 0, "empty allocation");
      if (live.bytes + bytes > capacity) throw new OffloadError("OUT_OF_MEMORY", `No room for ${bytes} bytes.`);
      live.memory++;
      live.bytes += bytes;
      return { buffer: new Uint8Array(bytes).fill(POISON).buffer, users: 0 };
    },
    free(_, memory) {
      expectThat(!memory.freed && memory.users === 0, "freed twice, or under work in flight");
      memory.freed = true;
      live.memory--;
      live.bytes -= memory.buffer.byteLength;
    },
    copyIn: (_, to, from, stream) => transfer(stream, [to], () => bytesOf(to).set(from)),
    copyOut: (_, to, from, stream) => transfer(stream, [from], () => to.set(bytesOf(from))),
    launch(_, module, launch, stream) {
      const { entry, args } = launch;
      expectThat(entry.program !== undefined || !stream?.unverified, "foreign launch behind one that can fault");
      if (streams && entry.program?.canFault) stream.unverified++;
      const spans = args.flatMap((value) => value.span ?? []);
      return submit(stream, spans, () => void execute(module, launch, stream));
    },
  };

  const optional = {
    describe: (found) => found,
    copy: (_, to, from, stream) => transfer(stream, [to, from], () => bytesOf(to).set(bytesOf(from))),
    fill: (_, to, pattern, stream) => transfer(stream, [to], () => repeat(to, pattern)),
    allocPinned: (_, bytes) => hostAllocation(bytes),
    global(_, module, name) {
      if (!(name in module.variables)) throw new OffloadError("IMAGE", `No variable ${name}.`);
      return { memory: module.variables[name], offset: 0, bytes: 8 };
    },
  };

  /** The launch, storing its total where it would have reported it. */
  function storing(launch, totals) {
    const partials = ([[total]]) => {
      for (const { to, type } of totals) bytesOf(to).set(new Uint8Array(ARRAY_CLASSES[type].of(total).buffer));
    };
    const fault = (...words) => launch.report.fault(...words);
    return { ...launch, report: { fault, partials } };
  }

  function spansOf({ launch, totals = [], to, from }) {
    return [launch?.args.map(({ span }) => span), totals.map((total) => total.to), to, from].flat().filter(Boolean);
  }

  const graphSymbols = {
    launchInto(_, module, launch, totals, stream) {
      expectThat(launch.signal === undefined, "launchInto with a signal");
      if (streams && launch.entry.program.canFault) stream.unverified++;
      return submit(stream, spansOf({ launch, totals }), () => void execute(module, storing(launch, totals), stream));
    },
    createGraph(_, nodes) {
      expectThat(nodes.length > 0, "empty graph");
      live.graph++;
      return { nodes, users: 0, spent: false };
    },
    replay(_, graph, times, signal, stream) {
      expectThat(!graph.spent && times > 0, "replay of a graph that is spent");
      graph.users++;
      const submitted = transfer(stream, graph.nodes.flatMap(spansOf), () => {
        graph.users--;
        for (const node of Array(times).fill(graph.nodes).flat()) {
          graph.spent ||= signal?.aborted === true;
          if (graph.spent) return;
          if (node.kind === "copy") bytesOf(node.to).set(bytesOf(node.from));
          else if (node.kind === "fill") repeat(node.to, node.pattern);
          else graph.spent = execute(node.module, storing(node.launch, node.totals)) === FAULT;
        }
      });
      if (streams && graph.nodes.some(({ launch }) => launch?.entry.program?.canFault)) stream.unverified++;
      return submitted;
    },
    destroyGraph(_, graph) {
      expectThat(graph.users === 0 && !graph.destroyed, "graph destroyed twice, or under a replay");
      graph.spent = graph.destroyed = true;
      live.graph--;
    },
  };

  function allocManaged(_, bytes) {
    // The span must not hold the buffer, or it would never be collected.
    const allocation = hostAllocation(bytes);
    const reference = new WeakRef(allocation.buffer);
    const memory = Object.defineProperty({ users: 0 }, "buffer", { get: () => reference.deref() });
    return { ...allocation, span: { memory, offset: 256, bytes } };
  }

  const streamSymbols = {
    createStream() {
      live.stream++;
      return { tail: undefined, faulted: false, unverified: 0, recorded: 0, waited: 0, covered: 0 };
    },
    destroyStream(_, stream) {
      expectThat(stream.tail === undefined, "stream destroyed with work in it");
      live.stream--;
    },
    record(_, stream, timed) {
      live.event++;
      const event = { stream, timed, number: stream.recorded++, verifies: stream.unverified - stream.covered };
      stream.covered = stream.unverified;
      event.tail = stream.tail;
      return event;
    },
    wait(_, event) {
      const { stream } = event;
      expectThat(event.number === stream.waited++, "events waited for out of order");
      const done = () => {
        event.done = true;
        stream.unverified -= event.verifies;
        stream.covered -= event.verifies;
      };
      return event.tail === undefined ? done() : event.tail.then(done);
    },
    streamWait(_, stream, event) {
      expectThat(!event.released, "wait for a released event");
      append(stream, async () => {
        await event.tail;
        expectThat(!event.released, "event released while a stream waited for it");
      });
    },
    releaseEvent(_, event) {
      expectThat(event.done && !event.released, "event released early, or twice");
      event.released = true;
      live.event--;
    },
    recover(_, stream) {
      expectThat(stream.tail === undefined, "recover on a busy stream");
      stream.faulted = false;
    },
    elapsed(_, from, to) {
      expectThat(from.timed && to.timed && !from.released && !to.released, "elapsed on an unfit event");
      return 1.5;
    },
  };

  const symbols = {
    ...required,
    ...(extras && optional),
    ...(mode === "managed" && { allocManaged }),
    ...(streams && streamSymbols),
    ...(options.graphs && graphSymbols),
    ...options.symbols,
  };
  const logged = Object.entries(symbols).map(([name, symbol]) => [
    name,
    (...args) => {
      calls.push(name);
      return options.intercept === undefined ? symbol(...args) : options.intercept(name, () => symbol(...args));
    },
  ]);
  const manifest = {
    name: "fake",
    kind: "gpu",
    architecture: "one",
    imageFormats: ["ir", "js"],
    numberTypes: ["f32", "f64"],
    subgroupWidth: 1,
    limits: {
      threadsPerTeam: 256,
      teamSize: [256, 256, 64],
      teams: [65535, 65535, 65535],
      teamMemoryBytes: 1024,
      arrayBytes: 2 ** 31,
    },
    memory: MEMORY[mode],
    ...options.manifest,
  };
  return {
    abiVersion: 1,
    manifest,
    schedules: options.schedules,
    ...Object.fromEntries(logged),
    live,
    calls,
    violations,
  };
}

export function fakeCpu(options = {}) {
  const manifest = { name: "host", kind: "cpu", architecture: "plain", imageFormats: ["ir"], ...options.manifest };
  return fakePlugin({ mode: "shared", ...options, manifest });
}

/** A runtime over one fake plugin, and perhaps others. */
export async function open(options = {}, runtimeOptions = {}, ...others) {
  const plugin = fakePlugin(options);
  const runtime = await createRuntime({ plugins: [plugin, ...others], ...runtimeOptions });
  return { plugin, runtime, device: runtime.device() };
}

/** Work that is given `gate.delay` waits while the gate is shut. */
export function gate() {
  let release: () => void;
  let shut: Promise<void> | undefined;
  const self = {
    delay: () => shut ?? 0,
    shut() {
      shut = new Promise((resolve) => {
        release = resolve;
      });
    },
    open() {
      shut = undefined;
      release();
    },
  };
  return self;
}

export const NOTHING_LIVE = { device: 0, memory: 0, bytes: 0, module: 0, stream: 0, event: 0, graph: 0, host: 0 };
