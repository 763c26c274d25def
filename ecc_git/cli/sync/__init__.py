"""Sharing the store among machines and with teams."""
