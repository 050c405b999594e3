"""The Keras callbacks that `train` is made of, and the clock they share."""

from nmt_keras.training.board import Board
from nmt_keras.training.budget import Budget, Progress
from nmt_keras.training.checkpoints import Checkpoints
from nmt_keras.training.reporting import ProgressDisplay, Speed
from nmt_keras.training.schedule import Schedule
from nmt_keras.training.validation import Validation

__all__ = ["Board", "Budget", "Checkpoints", "Progress", "ProgressDisplay", "Schedule", "Speed", "Validation"]
