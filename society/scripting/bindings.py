from .caller import Part


class Bindings(Part):
    pass
