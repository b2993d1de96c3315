"""Second methods for the code suite: brute force or another program, named after the task.

They share no code with the references. Each returns NotImplemented for an input that is too large
or outside its language.
"""

from selftest.suites.second_methods import exact, graphs, interpreters, parsers, schedulers


def second_method(name):
    modules = (exact, graphs, interpreters, parsers, schedulers)
    (method,) = (getattr(module, name) for module in modules if hasattr(module, name))
    return method
