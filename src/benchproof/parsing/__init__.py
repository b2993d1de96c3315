"""Pure functions that find the answer in a reply's text, once its thinking is removed.

None of them sees the right answer, and each takes time in proportion to the text's length.
Their patterns are slow to compile, so code that every run loads imports them where it uses them.
"""
