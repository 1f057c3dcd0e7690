"""Vietoris-Rips barcodes of many small point sets."""

from stratwidgets.persistence.barcodes import Barcodes, barcode, barcodes, max_set_size

__all__ = ["Barcodes", "barcode", "barcodes", "max_set_size"]
