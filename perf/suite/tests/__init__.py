"""Tests of the suite, on made-up runs."""
