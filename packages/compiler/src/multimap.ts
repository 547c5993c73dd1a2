/** Lists of values, by key. */
export class MultiMap<Key, Item> extends Map<Key, Item[]> {
  add(key: Key, item: Item): void {
    if (!this.get(key)?.push(item)) this.set(key, [item]);
  }

  all(key: Key): readonly Item[] {
    return this.get(key) ?? [];
  }
}
