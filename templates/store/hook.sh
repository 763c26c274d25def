#!/bin/sh
# Installed by ecc-git, and rewritten by `ecc-git init`. A hook of your own goes in $hook.kept.
if [ -x "$$0.kept" ]; then "$$0.kept" "$$@" || exit; fi
if [ -x $python ]; then exec $command git $hook "$$@"; fi
exec ecc-git git $hook "$$@"
