from .engagement import Boost, Nudge, Reaction, ReadMarks, Vote
from .posts import MAX_POST_LENGTH, Post
from .stimuli import Signal, Source, Stimulus

__all__ = [
    "MAX_POST_LENGTH",
    "Boost",
    "Nudge",
    "Post",
    "Reaction",
    "ReadMarks",
    "Signal",
    "Source",
    "Stimulus",
    "Vote",
]
