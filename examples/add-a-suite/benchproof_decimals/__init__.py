"""A suite for benchproof: which of two decimals is larger?"""
