"""Device plugins that run without the GPU Operator: NVIDIA's own chart, and AMD's."""
