export class Tally {
  inputs = 0;
  bytes = 0;
  frames = 0;
  disconnects = 0;
  windowFromMs = Infinity;
  windowToMs = Infinity;
  readonly latenciesMs: number[] = [];
  readonly sendDelaysMs: number[] = [];

  inWindow(ms: number): boolean {
    return ms >= this.windowFromMs && ms < this.windowToMs;
  }
}
