"""`python -m nmt_keras` is `nmt`."""

from nmt_keras.cli import main

main()
