"""Munchable: scan a barcode and learn whether you can eat it."""
