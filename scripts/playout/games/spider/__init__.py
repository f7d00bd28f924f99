"""The spider's climb."""
