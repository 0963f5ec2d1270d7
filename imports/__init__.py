"""Files into claims: table readers, mappings, the wizard and scheduled syncs."""
