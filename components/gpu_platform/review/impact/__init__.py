"""What a change does to the GPUs and to the people using them, worked out from two Blueprints."""
