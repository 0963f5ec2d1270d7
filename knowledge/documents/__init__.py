"""Documents with dated versions."""
