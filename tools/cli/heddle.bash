# shellcheck shell=bash
eval "$(heddle completion bash)"
