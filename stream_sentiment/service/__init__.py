"""What the long-running jobs share: metrics, health, logs and signals."""
