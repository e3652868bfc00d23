"""Reading the files that users write, configs and rules alike, as people really type and save them."""
