"""Volcano vGPU: cards split by memory and cores."""
