from .caller import Part


class Personas(Part):
    pass
