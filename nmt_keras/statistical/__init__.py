"""Dictionary and phrase-based translation."""
