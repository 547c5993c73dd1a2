/** Runs streams' work in slices, between turns of the event loop. */

/** "waiting" needs another stream to go on. "stuck" is a kernel that provably loops until other work intervenes. */
export type Progress = "done" | "running" | "waiting" | "stuck";

export interface Task {
  /** Works until about `deadline`, a `performance.now()` time. */
  run(deadline: number): Progress;
  /** Fails a task that is stuck when nothing is left that could free it. */
  deadlock?(): void;
}

const SLICE_MS = 4;

/** Tasks that run in order. */
export class Stream {
  private tasks: Task[] = [];
  private next = 0;

  get head(): Task | undefined {
    return this.tasks[this.next];
  }

  push(task: Task): void {
    this.tasks.push(task);
  }

  shift(): void {
    if (++this.next * 2 < this.tasks.length) return;
    this.tasks = this.tasks.slice(this.next);
    this.next = 0;
  }
}

export class Scheduler {
  /** The streams that have work, next in turn first. */
  private readonly busy = new Set<Stream>();
  private readonly stuck = new Set<Task>();
  private stuckSince: number | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private readonly deadlockMs: number;

  constructor(deadlockMs: number) {
    this.deadlockMs = deadlockMs;
  }

  /** The task never starts during this call. */
  submit(stream: Stream, task: Task): void {
    stream.push(task);
    this.busy.add(stream);
    this.runLater();
  }

  /** Drops a stream's work. */
  cancel(stream: Stream): void {
    while (stream.head !== undefined) stream.shift();
    this.busy.delete(stream);
  }

  /** One slice. A driver calls it when it is asked about progress; otherwise a timer does. */
  advance(): void {
    const deadline = performance.now() + SLICE_MS;
    for (let moved = true; moved && performance.now() < deadline; ) {
      moved = false;
      for (const stream of [...this.busy]) {
        if (this.serve(stream, deadline)) moved = true;
        if (performance.now() >= deadline) break;
      }
    }
    if (this.stuck.size > 0) this.watchForDeadlock();
  }

  /** Whether the stream got anywhere. */
  private serve(stream: Stream, deadline: number): boolean {
    let moved = false;
    for (let task = stream.head; task !== undefined; task = stream.head) {
      const progress = task.run(deadline);
      if (progress === "stuck") this.stuck.add(task);
      else this.stuck.delete(task);
      if (progress === "done" || progress === "running") {
        moved = true;
        this.stuckSince = undefined;
      }
      if (progress !== "done") break;
      if (stream.head === task) stream.shift();
      if (performance.now() >= deadline) break;
    }
    this.busy.delete(stream);
    if (stream.head !== undefined) this.busy.add(stream);
    return moved;
  }

  /** The host may still submit what a kernel waits for, so it gets some time. */
  private watchForDeadlock(): void {
    this.stuckSince ??= performance.now();
    if (performance.now() - this.stuckSince < this.deadlockMs) return;
    const heads = new Set([...this.busy].map((stream) => stream.head));
    const victim = [...this.stuck].find((task) => heads.has(task));
    this.stuck.clear();
    this.stuckSince = undefined;
    victim?.deadlock?.();
  }

  private runLater(): void {
    if (this.timer !== undefined) return;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.advance();
      if (this.busy.size > 0) this.runLater();
    }, 1);
    // As with a real device, work that nobody waits for does not keep the process alive. Browsers return a number.
    this.timer.unref?.();
  }
}
