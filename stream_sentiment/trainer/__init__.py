"""The job that turns labels into models, and decides whether to promote them."""
