"""`nmt serve`: TensorFlow Serving's and LibreTranslate's APIs, and a page, over the fast engine."""
