// Ties the table of instances to the heat map.
import type { Api, Instance } from './api.js';
import { HeatMap } from './heatmap.js';
import { InstanceTable, sameInstance } from './instances.js';

export class Explorer {
  readonly #table: InstanceTable;
  readonly #heatMap = new HeatMap();
  #chosen?: Instance;
  #byHand = false;

  /** `onChoice` should bring the next `refresh` forward. */
  constructor(onChoice: () => void) {
    this.#table = new InstanceTable((instance) => {
      this.#chosen = instance;
      this.#byHand = true;
      this.#table.mark(instance);
      onChoice();
    });
  }

  forget(): void {
    this.#chosen = undefined;
    this.#byHand = false;
  }

  async refresh(api: Api): Promise<void> {
    const list = await api.instances();
    if (!this.#byHand) this.#follow(list.instances);
    this.#table.show(list, this.#chosen);

    const instance = this.#chosen;
    const sectors = instance && await api.sectors(instance);
    if (instance !== this.#chosen) return;
    if (!sectors) this.#byHand = false;
    this.#heatMap.show(sectors && { ...sectors, instance });
  }

  /** Shows the busiest, and stays with it while it has players, so that the map does not flit. */
  #follow(instances: Instance[]): void {
    if (instances.some((one) => sameInstance(one, this.#chosen) && one.players > 0)) return;
    this.#chosen = instances[0];
  }
}
