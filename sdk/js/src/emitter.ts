type Listener = (value: never) => void;

export class Emitter<Events> {
  // The lists are replaced and never changed, so a listener may add or remove others.
  readonly #listeners = new Map<keyof Events, readonly Listener[]>();

  /** Returns a function that removes the listener. */
  on<K extends keyof Events>(event: K, listener: (value: Events[K]) => void): () => void {
    const current = () => this.#listeners.get(event) ?? [];
    this.#listeners.set(event, [...current(), listener]);
    return () => void this.#listeners.set(event, current().filter((other) => other !== listener));
  }

  protected emit<K extends keyof Events>(event: K, value: Events[K]): void {
    for (const listener of this.#listeners.get(event) ?? []) {
      try {
        listener(value as never);
      } catch (error) {
        // Thrown from here, it would leave a message half applied.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
