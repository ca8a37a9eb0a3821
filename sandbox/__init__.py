"""A stateful stand-in for Stripe, spoken to over HTTP by any Stripe client."""

from sandbox.box import Sandbox
from sandbox.errors import ApiError
from sandbox.faults import Faults
from sandbox.switches import Switches

__all__ = ["ApiError", "Faults", "Sandbox", "Switches"]
