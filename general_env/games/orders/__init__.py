"""Orders: a worker-placement wargame of commanders, supply lines and secret cards."""
