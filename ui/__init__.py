"""What every page shares: formatting, paging, forms and error pages."""
