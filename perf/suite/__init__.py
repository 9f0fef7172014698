"""The benchmark suite behind scripts/bench. docs/performance.md has its method and figures."""
