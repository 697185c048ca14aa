"""Finding logs in folders and archives, unpacking them, and the files beside them."""
