from .caller import Part


class Teams(Part):
    pass
