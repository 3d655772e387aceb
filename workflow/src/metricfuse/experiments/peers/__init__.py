"""Other packages' methods, from the extra `peers`, and the preparation that is usual for them."""
