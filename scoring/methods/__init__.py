"""The mathematics: frames in, arrays out, and no Django."""
