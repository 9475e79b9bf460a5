"""What every feature builds on: the Blueprint, the rule frame, pinned versions and the GPU catalogue."""
