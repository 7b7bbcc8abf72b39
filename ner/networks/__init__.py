"""The networks, in torch. Nothing that tags on a CPU with an int8 model imports them."""
