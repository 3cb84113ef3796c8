import gc


def settle() -> None:
    """Call once all is imported. By default, scanning for cycles takes half of a large export."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)
