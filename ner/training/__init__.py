"""Training: examples, the loop, distillation and export. Needs the `train` extra."""
