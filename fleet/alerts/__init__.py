"""Conditions, their evaluation, and the outbox that carries the news."""
