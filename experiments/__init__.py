"""The benchmarks and studies behind the figures in the docs. Run each as `python -m experiments.NAME`."""
