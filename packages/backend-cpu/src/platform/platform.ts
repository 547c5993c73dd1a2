/** What differs between Node and a page. The import `#platform` picks one, so a bundle holds only its own. */
export interface Platform {
  /** How many threads can run at once over shared memory; 0 where memory cannot be shared. */
  readonly threads: number;
  /**
   * Starts a worker from the text of a function. The function is given a way to post messages, and returns its
   * handler of messages. The worker does not keep the process alive.
   */
  spawn(source: string, onMessage: () => void, onFailure: (reason: string) => void): Endpoint;
  /** Resolves once the event loop has had a turn. */
  nextTurn(): Promise<void>;
}

export interface Endpoint {
  post(message: unknown): void;
  keepAlive(wanted: boolean): void;
  terminate(): Promise<unknown> | undefined;
}
