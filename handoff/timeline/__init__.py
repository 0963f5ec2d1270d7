"""One record through time: the picture, the history list, comparisons and downloads."""
