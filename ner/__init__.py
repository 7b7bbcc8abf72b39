"""The text models: taggers, canonical skill names and their training."""
