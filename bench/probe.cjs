// Loaded into a measured process, to report its memory on standard error.
process.on("exit", () => console.error(`peak ${process.resourceUsage().maxRSS * 1024}`));
process.on("SIGUSR2", () => {
  globalThis.gc();
  console.error(`heap ${process.memoryUsage().heapUsed}`);
});
