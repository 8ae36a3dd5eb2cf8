"""Persona files, read into plain values. Nothing here touches the database, the disk or the network."""
