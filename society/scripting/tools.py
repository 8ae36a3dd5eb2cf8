from .caller import Part


class Tools(Part):
    pass
