"""A marker in every field that can hold a secret, so that tests can look for leaks."""

SECRET_MARKER = "simulated-secret-5f3a9c"


def script(command: str) -> str:
    return f"#!/bin/bash\nexport REGISTRY_TOKEN={SECRET_MARKER}\n{command}\n"
