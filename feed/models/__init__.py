from .debates import Debate, Spread, Stance, StanceChange
from .engagement import Boost, Nudge, Reaction, ReadMarks, Vote
from .payments import Payment, Transfer
from .posts import MAX_POST_LENGTH, Post, Said
from .provenance import Anchor, Proof, SigningKey
from .stimuli import Signal, Source, Stimulus
