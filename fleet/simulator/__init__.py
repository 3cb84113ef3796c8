"""A stand-in for Google's APIs over real HTTP. It shares no code with the rest of Fleet."""

from fleet.simulator.faults import Fault
from fleet.simulator.model.secret import SECRET_MARKER
from fleet.simulator.scripted import ScriptedCloud
from fleet.simulator.server import Simulator
from fleet.simulator.story.cloud import StoryCloud
from fleet.simulator.story.sizes import DEFAULT_NODES
from fleet.simulator.uniform import UniformCloud

__all__ = [
    "DEFAULT_NODES",
    "SECRET_MARKER",
    "Fault",
    "ScriptedCloud",
    "Simulator",
    "StoryCloud",
    "UniformCloud",
]
