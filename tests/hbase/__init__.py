"""Tests that a real HBase judges."""
