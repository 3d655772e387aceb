# Fusions of a user's own files: the entries under `fusions` in the config.
