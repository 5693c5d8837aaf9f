"""Reports as Rich renderables."""
