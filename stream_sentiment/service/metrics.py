"""Every metric, declared once. The docs, the dashboard and the alerts are checked against this."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

PREFIX = "stream_sentiment_"
