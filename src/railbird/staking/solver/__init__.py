"""The stakes as a concave programme, and its interior-point solver."""
