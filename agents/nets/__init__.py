"""The networks: plain torch modules from observations and masks to outputs and a value for each seat."""
