"""Running an ONNX network: OpenVINO or ONNX Runtime on a CPU, and torch on a GPU."""
