"""`claimbook drill`: proof, on scratch data, that a removed document stays out of what a model is shown."""
