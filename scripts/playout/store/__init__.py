"""The results folder: fingerprints, stored work, the manifest and publishing."""
