"""A model in other forms: files for Python, an ONNX network, and a page that plays."""
