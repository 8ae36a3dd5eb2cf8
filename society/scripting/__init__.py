"""The Python API. What `names` exports, and the public methods reached from it, are stable."""
