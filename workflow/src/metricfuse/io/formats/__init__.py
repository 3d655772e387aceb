"""One reader for each format of a user's data. `registry` names them."""
