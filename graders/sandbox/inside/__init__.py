"""The code that runs in the sandbox. It can import only this folder and the standard library."""
