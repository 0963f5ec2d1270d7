"""What an operator watches: probes, metrics, and whether any worker is alive."""
