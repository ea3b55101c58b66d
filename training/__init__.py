"""Makes the word table and the weights with which SCRUB and the gate know names and addresses."""
