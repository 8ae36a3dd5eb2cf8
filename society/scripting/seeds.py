from .caller import Part


class Seeds(Part):
    pass
