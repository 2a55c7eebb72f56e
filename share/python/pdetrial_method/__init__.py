"""Makes a Python function a pdetrial method: it speaks the protocol, and evaluates the problem's expressions.

pdetrial puts this package on the PYTHONPATH of every command that it starts. It needs NumPy alone.
"""

from .protocol import PROTOCOL, Predict, Result
from .relations import Array, Field, Relation, Unsupported
from .serving import serve
from .task import FEATURES, Task

__all__ = ["FEATURES", "PROTOCOL", "Array", "Field", "Predict", "Relation", "Result", "Task", "Unsupported", "serve"]
