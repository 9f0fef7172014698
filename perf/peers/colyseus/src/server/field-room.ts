import { StateView } from '@colyseus/schema';
import { SIDE, type Point } from '../world.js';
import { MapRoom, type PlayerClient } from './map-room.js';
import { Sectors, type Viewer } from './sectors.js';
import { ViewedState, type State } from './state.js';

/** A map on which each client sees the sectors around its own. */
export class FieldRoom extends MapRoom {
  private readonly sectors = new Sectors(SIDE.field);
  private readonly viewers = new Map<PlayerClient, Viewer>();

  override onJoin(client: PlayerClient, at: Point): void {
    super.onJoin(client, at);
    const player = client.userData!;
    client.view = new StateView();
    client.view.add(player);
    this.viewers.set(client, { player, view: client.view });
  }

  override onLeave(client: PlayerClient): void {
    const viewer = this.viewers.get(client);
    if (viewer) this.sectors.remove(viewer);
    this.viewers.delete(client);
    super.onLeave(client);
  }

  override onBeforePatch(): void {
    super.onBeforePatch();
    for (const viewer of this.viewers.values()) {
      this.sectors.place(viewer, this.positionOf(viewer.player));
    }
  }

  protected override createState(): State {
    return new ViewedState();
  }
}
