"""Language models behind one small interface. Heavy libraries load only when a model is prepared."""
