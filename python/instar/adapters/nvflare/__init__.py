"""NVFlare's simulator."""
