/** Holds up to `size` values. Past that, the one that was made first is forgotten. */
export class Cache<K, V> {
  readonly #values = new Map<K, V>();

  constructor(public size: number) {}

  get(key: K, make: () => V): V {
    let value = this.#values.get(key);
    if (value !== undefined) return value;
    for (const oldest of this.#values.keys()) {
      if (this.#values.size < this.size) break;
      this.#values.delete(oldest);
    }
    this.#values.set(key, (value = make()));
    return value;
  }

  delete(key: K): void {
    this.#values.delete(key);
  }

  clear(): void {
    this.#values.clear();
  }
}
