from .life import Memory, RecordedStep, Sample, Session, Wish

__all__ = ["Memory", "RecordedStep", "Sample", "Session", "Wish"]
