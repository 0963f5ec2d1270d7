"""Facts: subjects, predicates, sources, resolution, as-of reads and the timeline."""
