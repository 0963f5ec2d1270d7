"""What lies behind beliefs: claims, sources, decisions and last sightings, through the gate, at any known time."""
