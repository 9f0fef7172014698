export const counts = { inputs: 0, rooms: 0, patches: 0, latePatches: 0 };

export function readStats() {
  const { user, system } = process.cpuUsage();
  return {
    ...counts,
    atMs: performance.now(),
    cpuUs: user + system,
    rssBytes: process.memoryUsage.rss(),
  };
}

export type Stats = ReturnType<typeof readStats>;
