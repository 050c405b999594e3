#!/usr/bin/env bash
# Writes the tiny random checkpoints beside this file, and what transformers makes of them.
# Arguments: a Python with transformers 5 and PyTorch, and one with transformers 4 and TensorFlow.
set -euo pipefail
cd "$(dirname "$0")"
inside=../../benchmarks/peers/transformers_inside.py
scratch=$(mktemp -d)
../../.venv/bin/nmt corpus synthetic --from en --to fr >"$scratch/pairs"
cut -f1 "$scratch/pairs" >"$scratch/en"
cut -f2 "$scratch/pairs" >"$scratch/fr"
head -20 "$scratch/en" >"$scratch/sources"

"$1" $inside random_marian marian "$scratch/en" "$scratch/fr" 16 100 swish
"$1" $inside random_marian marian-gelu "$scratch/en" "$scratch/fr" 16 100 gelu
"$1" $inside random_t5 t5 "$scratch/en" "$scratch/fr" 16 150
for name in marian marian-gelu; do
  "$1" $inside answers $name ">>fra<< " "$scratch/sources" 24 $name.npz
done
"$1" $inside answers t5 "translate English to French: " "$scratch/sources" 24 t5.npz
for name in marian t5; do
  "$2" $inside as_h5 $name "$scratch"
  gzip -9n <"$scratch/tf_model.h5" >$name.h5.gz
done
rm -r "$scratch"
