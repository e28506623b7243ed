"""Makes the model's update fast, by recording its arithmetic and emitting that as WebAssembly or numpy calls.

There is no mathematics of networks here: a new activation, loss or optimiser needs no change.
"""
