"""Django wants a models module in an app. Each peer defines its own model."""
