"""Google resources whose JSON is a pure function of a seed and the time."""
