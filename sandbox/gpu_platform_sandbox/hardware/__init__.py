"""The machines that a stack file describes. Nothing here knows how the stack wants them used."""
