"""A stand-in for Google's APIs over real HTTP. It shares no code with the rest of Fleet."""

from fleet.simulator.faults import Fault
from fleet.simulator.scripted import ScriptedCloud
from fleet.simulator.server import Simulator

__all__ = ["Fault", "ScriptedCloud", "Simulator"]
