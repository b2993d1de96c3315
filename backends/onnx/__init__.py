"""Models that were exported to ONNX. `spec` is read by every run, and imports none of them."""
